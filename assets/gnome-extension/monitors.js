// What the program needs to know about each monitor, and cannot find out through Xwayland.

import Cairo from 'cairo';
import Meta from 'gi://Meta';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

/**
 * @param {number[]} withPicture - the indices of the monitors whose windows have contents; the others count as hidden
 * @returns {Array<Array<number|boolean>>} for each monitor its place and size on the desktop, its size in pixels, its
 *     refresh rate or 0, whether it is the primary one, and whether its wallpaper is hidden
 */
export function describeMonitors(withPicture) {
    return Main.layoutManager.monitors.map(({index, x, y, width, height}) => {
        const area = global.display.get_monitor_geometry(index);
        const views = global.stage.peek_stage_views().filter(view => view.layout.overlap(area));
        const scale = views.length > 0 ? Math.max(...views.map(view => view.scale)) : 1;
        const refreshRate = Math.max(0, ...views.map(view => view.refresh_rate));
        const pixels = [width, height].map(length => Math.round(length * scale));
        const isPrimary = index === Main.layoutManager.primaryIndex;
        const isUnseen = !withPicture.includes(index) || isHidden(index);
        return [x, y, width, height, ...pixels, refreshRate, isPrimary, isUnseen];
    });
}

/**
 * A strip behind a panel or a dock is not worth drawing for, so only the work area counts.
 *
 * @param {number} monitor - its index
 * @returns {boolean} whether the lock screen or windows hide the wallpaper on it
 */
function isHidden(monitor) {
    if (Main.sessionMode.isLocked)
        return true;
    if (Main.overview.visible)
        return false;

    const plain = ({x, y, width, height}) => ({x, y, width, height});
    const workspace = global.workspace_manager.get_active_workspace();
    const inView = new Cairo.Region();
    inView.unionRectangle(plain(workspace.get_work_area_for_monitor(monitor)));
    for (const window of workspace.list_windows()) {
        // Extensions draw desktop icons in transparent windows that the taskbar skips.
        if (window.window_type === Meta.WindowType.NORMAL && !window.skip_taskbar && !window.is_hidden())
            inView.subtractRectangle(plain(window.get_frame_rect()));
    }
    return inView.numRectangles() === 0;
}
