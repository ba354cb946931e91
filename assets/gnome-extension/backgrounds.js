// Copies the program's windows into the shell's backgrounds: on the desktop, in the overview and while
// workspaces slide.

import Clutter from 'gi://Clutter';
import GObject from 'gi://GObject';
import Meta from 'gi://Meta';
import {InjectionManager} from 'resource:///org/gnome/shell/extensions/extension.js';
import {BackgroundManager} from 'resource:///org/gnome/shell/ui/background.js';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

const WINDOW_CLASS = 'noisedrift-wallpaper';

// Stretches a clone over its parent, and asks for no room. A clone could stretch itself, but GNOME 48 then repaints
// only a part of it.
const StretchLayout = GObject.registerClass(class NoisedriftStretchLayout extends Clutter.LayoutManager {
    /** @returns {[number, number]} the minimum and the natural width */
    vfunc_get_preferred_width() {
        return [0, 0];
    }

    /** @returns {[number, number]} the minimum and the natural height */
    vfunc_get_preferred_height() {
        return [0, 0];
    }

    /**
     * @param {Clutter.Actor} parent - a background
     * @param {Clutter.ActorBox} box - its area
     * @returns {void}
     */
    vfunc_allocate(parent, box) {
        for (const child of parent.get_children()) {
            child.allocate_preferred_size(child.fixed_x, child.fixed_y);
            const [width, height] = child.allocation.get_size();
            if (child instanceof Clutter.Clone && width > 0 && height > 0)
                child.set_scale(box.get_width() / width, box.get_height() / height);
        }
    }
});

/**
 * @param {Clutter.Actor} actor - any actor
 * @returns {Meta.BackgroundActor[]} the backgrounds among it and its descendants
 */
function backgroundsIn(actor) {
    return actor instanceof Meta.BackgroundActor ? [actor] : actor.get_children().flatMap(backgroundsIn);
}

export class Backgrounds {
    constructor() {
        /** @type {Map<Clutter.Clone, number>} each clone, with the index of its monitor */
        this._clones = new Map();
        /** @type {Map<Meta.WindowActor, number>} each window of the program, with the index of its monitor */
        this._windows = new Map();
        this._injections = new InjectionManager();

        const adopt = actor => this._adopt(actor);
        const adopting = create => function (...args) {
            const actor = create.apply(this, args);
            // The shell also calls this while it locks the screen.
            try {
                adopt(actor);
            } catch (error) {
                console.warn(`noisedrift cannot draw in a background: ${error.message}`);
            }
            return actor;
        };
        this._injections.overrideMethod(BackgroundManager.prototype, '_createBackgroundActor', adopting);
        backgroundsIn(global.stage).forEach(adopt);
        Main.sessionMode.connectObject('updated', () => this._link(), this);
    }

    /** @returns {void} */
    destroy() {
        Main.sessionMode.disconnectObject(this);
        this._injections.clear();
        for (const clone of [...this._clones.keys()]) {
            clone.get_parent().layout_manager = null;
            clone.destroy();
        }
        for (const actor of this._windows.keys()) {
            actor.disconnectObject(this);
            actor.show();
        }
    }

    /** @returns {void} */
    findWindows() {
        for (const actor of global.get_window_actors()) {
            const window = actor.meta_window;
            const isOurs = window && window.window_type === Meta.WindowType.DESKTOP && window.wm_class === WINDOW_CLASS;
            const title = isOurs && /^noisedrift monitor (\d+)$/.exec(window.title);
            if (!title || this._windows.has(actor))
                continue;
            this._windows.set(actor, Number(title[1]));
            // Mutter would paint only those parts of a clone in which the window itself is in view.
            actor.hide();
            actor.connectObject(
                'notify::visible', () => actor.hide(),
                'destroy', () => this._windows.delete(actor), this);
        }
        this._link();
    }

    /**
     * Mutter can pair an Xwayland window with another program's empty surface, and then has no contents for it.
     *
     * @returns {number[]} the indices of the monitors whose windows have contents
     */
    monitorsWithPicture() {
        const isX11Session = Meta.is_wayland_compositor && !Meta.is_wayland_compositor();
        const hasContents = texture => isX11Session || (texture !== null && texture.get_preferred_size()[1] > 0);
        return [...this._windows].filter(([actor]) => hasContents(actor.get_texture())).map(([, monitor]) => monitor);
    }

    /**
     * @param {Meta.BackgroundActor} background - one that the shell has made
     * @returns {void}
     */
    _adopt(background) {
        // This leaves out the lock screen's backgrounds, which lie in plain widgets.
        if (!(background.get_parent() instanceof Meta.BackgroundGroup))
            return;
        const clone = new Clutter.Clone();
        background.layout_manager = new StretchLayout();
        background.add_child(clone);
        this._clones.set(clone, background.monitor);
        clone.connect('destroy', () => this._clones.delete(clone));
        this._link();
    }

    /** @returns {void} */
    _link() {
        // Any X11 client can imitate these windows or draw in them. So no clone has a source while the screen is
        // locked, even if another extension has put its background on the lock screen.
        const windows = Main.sessionMode.isLocked ? [] : [...this._windows];
        const sources = new Map(windows.map(([actor, monitor]) => [monitor, actor]));
        for (const [clone, monitor] of this._clones)
            clone.source = sources.get(monitor) || null;
    }
}
