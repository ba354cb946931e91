// Shows the program's surface for this monitor, and asks for each next frame. It is visible while there is a picture.
import QtQuick
import QtWayland.Compositor

WaylandQuickItem {
    id: view

    // Plasma keeps the wallpapers of other activities, with no window.
    readonly property bool isOnScreen: Window.window !== null
    readonly property bool isCovered: (windows.item as Windows)?.coverMonitor ?? false

    // The program draws a frame only when it is asked to, so it rests while this is not called. Qt draws nothing while
    // the display is off or the desktop is locked.
    function askForFrame(): void {
        if (surface && !isCovered) {
            surface.frameStarted();
            surface.sendFrameCallbacks();
        }
    }

    surface: isOnScreen ? Server.surfaces[Server.screenNames.indexOf(Screen.name)] ?? null : null
    visible: surface?.hasContent ?? false
    inputEventsEnabled: false
    touchEventsEnabled: false
    focusOnClick: false

    onIsCoveredChanged: askForFrame()
    Component.onCompleted: Server.views++
    Component.onDestruction: Server.views--

    Connections {
        target: view.Window.window

        function onAfterAnimating(): void {
            view.askForFrame();
        }
    }

    Loader {
        id: windows
        source: Server.isDesktop ? "Windows.qml" : ""
    }
}
