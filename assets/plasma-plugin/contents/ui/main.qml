// The wallpaper of one monitor. Everything that needs an optional Qt module is behind the loader, so that this file
// always loads and can show the still picture.
import QtQuick
// This module exists only inside Plasma.
import org.kde.plasma.plasmoid // qmllint disable import

// qmllint disable import unresolved-type missing-property
WallpaperItem {
    id: root

    readonly property bool isLive: (live.item as Item)?.visible ?? false

    Rectangle {
        anchors.fill: parent
        color: "black"
    }
    // qmllint enable import unresolved-type missing-property

    // The live picture fades in from black, so the still one is held back while that is starting.
    Timer {
        id: starting
        interval: 2000
        running: true
    }
    onIsLiveChanged: starting.restart()

    Image {
        anchors.fill: parent
        asynchronous: true
        fillMode: Image.PreserveAspectCrop
        source: live.status === Loader.Error || !(root.isLive || starting.running) ? "../images/still.jpg" : ""
    }

    // It must not be asynchronous: see `makeCompositor` in Server.qml.
    Loader {
        id: live
        anchors.fill: parent
        enabled: false
        source: "live/View.qml"
    }
}
