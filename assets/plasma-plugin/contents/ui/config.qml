// The page in System Settings.
import QtQuick
import QtQuick.Controls

Label {
    // Plasma sets these two on every wallpaper's page.
    property var configDialog
    property var wallpaperConfiguration

    text: "To choose the scene, open Noisedrift and press “Use as wallpaper” in its settings.\n"
        + "If the picture does not move, “noisedrift doctor” in a terminal says why."
    horizontalAlignment: Text.AlignHCenter
    padding: 20
    wrapMode: Text.Wrap
}
