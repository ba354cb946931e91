// Whether a maximised or full-screen window hides this monitor's wallpaper.
import QtQuick
import org.kde.kwindowsystem
import org.kde.taskmanager

Item {
    id: windows

    property bool hasLargeWindow: false
    readonly property bool coverMonitor: hasLargeWindow && !KWindowSystem.showingDesktop

    function update(): void {
        const roles = [AbstractTasksModel.IsMaximized, AbstractTasksModel.IsFullScreen];
        const rows = Array.from({length: tasks.count}, (_, row) => tasks.index(row, 0));
        hasLargeWindow = rows.some(row => roles.some(role => tasks.data(row, role)));
    }

    VirtualDesktopInfo {
        id: desktops
    }

    ActivityInfo {
        id: activities
    }

    TasksModel {
        id: tasks

        groupMode: TasksModel.GroupDisabled
        filterMinimized: true
        filterByActivity: true
        activity: activities.currentActivity
        filterByVirtualDesktop: true
        virtualDesktop: desktops.currentDesktop
        filterByScreen: true
        screenGeometry: Qt.rect(windows.Screen.virtualX, windows.Screen.virtualY, windows.Screen.width, windows.Screen.height)

        onCountChanged: Qt.callLater(windows.update)
        onDataChanged: Qt.callLater(windows.update)
        onRowsInserted: Qt.callLater(windows.update)
    }
}
