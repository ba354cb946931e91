// The picture on the lock screen, for as long as one lock lasts.
//
// It comes from a process that is started here with a private Wayland connection, and only windows on that connection
// are shown. Nothing waits for the process or replaces a part of the unlock dialog. If the process ends, the shell's
// own background shows again.

import Clutter from 'gi://Clutter';
import Gio from 'gi://Gio';
import Meta from 'gi://Meta';
import St from 'gi://St';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

// The shell dims its own background by as much, to keep the clock and the prompt readable.
const BRIGHTNESS = 0.65;
const DISPLAY_CONFIG = 'org.gnome.Mutter.DisplayConfig';

/**
 * @param {string[]} command - a program and its arguments
 * @returns {[Meta.WaylandClient, Gio.Subprocess]} its connection and its process
 */
function startClient(command) {
    const launcher = new Gio.SubprocessLauncher();
    launcher.setenv('NOISEDRIFT_GNOME_LOCK_SCREEN', '1', true);
    // Without these it can reach the display only through the private connection.
    ['DISPLAY', 'WAYLAND_DISPLAY'].forEach(name => launcher.unsetenv(name));
    try {
        // GNOME 49 has replaced the constructor.
        if (Meta.WaylandClient.new_subprocess) {
            const client = Meta.WaylandClient.new_subprocess(global.context, launcher, command);
            return [client, client.get_subprocess()];
        }
        const client = Meta.WaylandClient.new(global.context, launcher);
        return [client, client.spawnv(global.display, command)];
    } finally {
        launcher.close();
    }
}

export class LockScreen {
    /** @param {string} program - the path of noisedrift */
    constructor(program) {
        const dialog = Main.screenShield._dialog;
        const background = dialog && dialog._backgroundGroup;
        if (!background)
            throw new Error('this version of GNOME Shell has another kind of lock screen');

        [this._client, this._process] = startClient([program, 'wallpaper']);
        this._process.wait_async(null, () => this.destroy());
        this._layer = new Clutter.Actor();
        this._layer.connect('destroy', () => {
            this._layer = null;
        });
        dialog.insert_child_above(this._layer, background);
        global.window_manager.connectObject('map', (_manager, actor) => this._show(actor), this);
        this._powerWatch = Gio.DBus.session.signal_subscribe(
            DISPLAY_CONFIG, 'org.freedesktop.DBus.Properties', 'PropertiesChanged', null, DISPLAY_CONFIG,
            Gio.DBusSignalFlags.NONE, (...signal) => this._followPower(signal[5].recursiveUnpack()[1]));
    }

    /** @returns {void} */
    destroy() {
        if (this._client === null)
            return;
        this._client = null;
        this._process.force_exit();
        global.window_manager.disconnectObject(this);
        Gio.DBus.session.signal_unsubscribe(this._powerWatch);
        if (this._layer)
            this._layer.destroy();
    }

    /**
     * @param {Meta.WindowActor} actor - any window that has just appeared
     * @returns {void}
     */
    _show(actor) {
        if (!this._layer || !this._client.owns_window(actor.meta_window))
            return;
        // A minimised window cannot cover the desktop or take the keyboard, even if its process outlives the lock.
        Main.wm.skipNextEffect(actor);
        actor.meta_window.minimize();
        const picture = new St.Bin({
            style: 'background-color: black',
            child: new Clutter.Clone({source: actor, opacity: 255 * BRIGHTNESS, x_expand: true, y_expand: true}),
            constraints: new Clutter.BindConstraint({source: actor, coordinate: Clutter.BindCoordinate.ALL}),
        });
        this._layer.add_child(picture);
        actor.connectObject('destroy', () => picture.destroy(), picture);
    }

    /**
     * Mutter asks for no frames while no clone of a window is shown, so the program rests.
     *
     * @param {{PowerSaveMode?: number}} changed - the properties of the displays that have changed
     * @returns {void}
     */
    _followPower(changed) {
        if (this._layer && 'PowerSaveMode' in changed)
            this._layer.visible = changed.PowerSaveMode <= 0;
    }
}
