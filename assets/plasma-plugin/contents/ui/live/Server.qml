// A minimal Wayland compositor whose one client is the program. All monitors share it, and so share one process, one
// clock and one scene. The program makes a surface for each monitor that it is told of, in that order.
pragma Singleton
pragma ComponentBehavior: Bound

import QtCore
import QtQuick
import QtWayland.Compositor
import org.kde.plasma.plasma5support as Plasma5Support

Item {
    id: server

    // The other host is the lock screen.
    readonly property bool isDesktop: Application.name === "plasmashell"
    readonly property list<string> screenNames: Array.from(Application.screens, screen => screen.name)
    // The number of wallpapers that use this.
    property int views: 0
    // The program's surfaces, in the order of `screenNames`.
    property var surfaces: []

    // What the program is told, as JSON. It is started anew when this changes, and ended when this is empty.
    readonly property string monitors: views > 0 ? JSON.stringify(Array.from(Application.screens, describe)) : ""
    // The path of the compositor's socket, or empty if there is no compositor.
    property string socket: ""
    // The command that is starting the program, until it has given the process id.
    property string command: ""
    property int launches: 0
    property int processId: 0
    property double startedAt: 0
    // Surfaces whose process has not been checked yet.
    property var unchecked: []

    function describe(screen: var): var {
        const size = [screen.width, screen.height];
        const pixels = size.map(side => Math.round(side * screen.devicePixelRatio));
        // On X11, Qt gives the position in pixels and the size in scaled units.
        const extent = Qt.platform.pluginName === "xcb" ? pixels : size;
        return {name: screen.name, position: [screen.virtualX, screen.virtualY], extent, pixels};
    }

    function pathOf(file: url): string {
        return decodeURIComponent(file.toString().replace(/^file:\/\//, ""));
    }

    function quoted(text: string): string {
        return "'" + text.split("'").join("'\\''") + "'";
    }

    // The first compositor in a process takes over all of that process's key events, and translates them with a US
    // layout, so a password typed in another layout would be refused. It lets go when it is destroyed, and one that was
    // made in the meantime never takes over. So a decoy is made first. It is gone before the lock screen has a window.
    function makeCompositor(): void {
        const folder = pathOf(StandardPaths.writableLocation(StandardPaths.RuntimeLocation));
        const path = `${folder}/noisedrift-plasma-${Math.floor(Math.random() * 1e12)}`;
        // Qt aborts the process if it cannot make the socket. A socket's path has at most 107 bytes.
        if (folder === "" || encodeURI(path).length > 100) {
            console.warn("noisedrift: there is no usable XDG_RUNTIME_DIR");
            return;
        }
        const decoy = compositorType.createObject(server, {socketName: path + "-decoy"});
        compositorType.createObject(server, {socketName: path});
        decoy.destroy();
        socket = path;
    }

    function start(): void {
        if (monitors === "" || socket === "")
            return;
        const plan = JSON.stringify({socket, is_desktop: isDesktop, monitors: JSON.parse(monitors)});
        const script = pathOf(Qt.resolvedUrl("../../code/start"));
        // The engine runs each text only once, so the commands are numbered.
        command = `exec env NOISEDRIFT_PLASMA=${quoted(plan)} bash ${quoted(script)} ${++launches}`;
        startedAt = Date.now();
        connecting.restart();
        launcher.connectSource(command);
    }

    // The program ends when its connection is closed.
    function stop(): void {
        unchecked = unchecked.concat(surfaces);
        surfaces = [];
        command = "";
        processId = 0;
        connecting.stop();
        Qt.callLater(checkSurfaces);
    }

    // The desktop tries again, and waits longer after each early failure. The lock screen keeps its still picture.
    function fail(cause: string): void {
        console.warn(`noisedrift: ${cause}; \`noisedrift doctor\` may say why`);
        stop();
        if (isDesktop) {
            const hasLasted = Date.now() - startedAt > 60000;
            restarting.interval = hasLasted ? 1000 : Math.min(2 * restarting.interval + 1000, 300000);
            restarting.restart();
        }
    }

    // Accepts the surfaces of the process that was started, and disconnects every other client.
    function checkSurfaces(): void {
        if (command !== "")
            return;
        for (const surface of unchecked.splice(0)) {
            const client = surface?.client;
            if (client && processId > 0 && client.processId === processId) {
                surfaces = surfaces.concat([surface]);
                connecting.stop();
            } else {
                client?.close();
            }
        }
    }

    onMonitorsChanged: {
        stop();
        // Monitors change in several steps, and this waits for the last.
        restarting.interval = 200;
        restarting.restart();
    }
    Component.onCompleted: makeCompositor()

    Timer {
        id: restarting
        onTriggered: server.start()
    }

    Timer {
        id: connecting
        interval: 30000
        onTriggered: server.fail("the program did not connect")
    }

    Plasma5Support.DataSource {
        id: launcher
        engine: "executable"

        onNewData: (source, result) => {
            disconnectSource(source);
            if (source !== server.command)
                return;
            server.command = "";
            server.processId = parseInt(result.stdout) || 0;
            if (server.processId === 0)
                server.fail(result.stderr.trim());
            server.checkSurfaces();
        }
    }

    // It has no shell and no outputs, and never gives a surface the keyboard or the pointer.
    Component {
        id: compositorType

        WaylandCompositor {
            useHardwareIntegrationExtension: false

            onSurfaceCreated: surface => {
                surface.surfaceDestroyed.connect(() => {
                    server.unchecked = server.unchecked.filter(other => other !== surface);
                    if (server.surfaces.includes(surface)) {
                        server.surfaces = server.surfaces.filter(other => other !== surface);
                        server.fail("the program has ended");
                    }
                });
                server.unchecked.push(surface);
                // A client cannot be closed while its request is being handled.
                Qt.callLater(server.checkSurfaces);
            }
        }
    }
}
