// Shows the picture of `noisedrift wallpaper` wherever GNOME Shell shows the wallpaper.
// The program draws in a process of its own, so none of its failures reach the shell.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Meta from 'gi://Meta';
import {Extension} from 'resource:///org/gnome/shell/extensions/extension.js';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

import {Backgrounds} from './backgrounds.js';
import {LockScreen} from './lock-screen.js';
import {describeMonitors} from './monitors.js';

// The program calls this twice a second, and shows an ordinary desktop window while there is no answer.
const INTERFACE = `<node><interface name="org.noisedrift.Wallpaper1">
    <method name="Update"><arg type="a(iiuuuudbb)" direction="out" name="monitors"/></method>
</interface></node>`;

export default class NoisedriftExtension extends Extension {
    /** @returns {void} */
    enable() {
        this._backgrounds = new Backgrounds();
        this._service = Gio.DBusExportedObject.wrapJSObject(INTERFACE, {
            Update: () => {
                this._backgrounds.findWindows();
                return describeMonitors(this._backgrounds.monitorsWithPicture());
            },
        });
        this._service.export(Gio.DBus.session, '/org/noisedrift/Wallpaper');
        Main.sessionMode.connectObject('updated', () => this._followSessionMode(), this);
        this._followSessionMode();
    }

    /** @returns {void} */
    disable() {
        Main.sessionMode.disconnectObject(this);
        this._leaveLockScreen();
        this._service.unexport();
        this._backgrounds.destroy();
        this._service = this._backgrounds = null;
    }

    /** @returns {void} */
    _followSessionMode() {
        // This runs while the shell locks and unlocks, so no error may escape from it.
        try {
            if (!Main.sessionMode.isLocked) {
                this._leaveLockScreen();
            } else if (!this._lockScreen) {
                const program = this._lockScreenProgram();
                this._lockScreen = program === null ? null : new LockScreen(program);
            }
        } catch (error) {
            console.warn(`noisedrift cannot draw on the lock screen: ${error.message}`);
        }
    }

    /** @returns {void} */
    _leaveLockScreen() {
        const lockScreen = this._lockScreen;
        this._lockScreen = null;
        if (lockScreen)
            lockScreen.destroy();
    }

    /** @returns {?string} the path that `install --lock-screen` has saved, if the lock screen is ours to draw */
    _lockScreenProgram() {
        // GNOME 50 has only Wayland, and no longer has this function.
        if (Meta.is_wayland_compositor && !Meta.is_wayland_compositor())
            return null;
        const file = Gio.File.new_for_path(`${GLib.get_user_state_dir()}/noisedrift/gnome-lock-screen`);
        return file.query_exists(null) ? new TextDecoder().decode(file.load_contents(null)[1]) : null;
    }
}
