// Shows the program's surface for this monitor, and asks for each next frame. It is visible while there is a picture.
pragma ComponentBehavior: Bound

import QtQuick
import QtWayland.Compositor

Item {
    id: view

    // Plasma keeps the wallpapers of other activities, hidden or with no window.
    readonly property bool isOnScreen: Window.window !== null && (parent?.visible ?? false)
    readonly property WaylandSurfaceBase surface: isOnScreen ? Server.surfaces[Server.screenNames.indexOf(Screen.name)] ?? null : null
    readonly property bool isCovered: (windows.item as Windows)?.coverMonitor ?? false

    // The program draws a frame only when it is asked to, so it rests while this is not called. Qt draws nothing while
    // the display is off or the desktop is locked.
    function askForFrame(): void {
        if (surface && !isCovered) {
            surface.frameStarted();
            surface.sendFrameCallbacks();
        }
    }

    visible: surface?.hasContent ?? false

    onIsCoveredChanged: askForFrame()
    Component.onCompleted: Server.views++
    Component.onDestruction: Server.views--

    // A hidden item would keep one of the program's two buffers, and so stop it for the activity that is in view.
    Loader {
        anchors.fill: parent
        active: view.surface !== null

        sourceComponent: WaylandQuickItem {
            surface: view.surface
            inputEventsEnabled: false
            touchEventsEnabled: false
            focusOnClick: false
        }
    }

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
