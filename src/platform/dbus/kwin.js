// Runs inside KWin 5 or 6, and says where the windows in view are whenever that changes.
// RECIPIENT and OWN_PROCESS are set by the line that kwin.rs puts before this.

const windows = () => (workspace.windowList ? workspace.windowList() : workspace.clientList());

function isInView(window) {
    const isHere = workspace.windowList
        ? window.desktops.includes(workspace.currentDesktop)
        : window.desktop === workspace.currentDesktop;
    const activities = window.activities || [];
    return window.normalWindow && !window.minimized && window.pid !== OWN_PROCESS
        && (window.onAllDesktops || isHere)
        && (activities.length === 0 || activities.includes(workspace.currentActivity));
}

function describe(window) {
    const frame = window.frameGeometry;
    const most = workspace.clientArea(KWin.MaximizeArea, window);
    return {
        position: [frame.x, frame.y],
        extent: [frame.width, frame.height],
        is_maximised: frame.width >= most.width - 1 && frame.height >= most.height - 1,
    };
}

let last = "";
const timer = new QTimer();
timer.interval = 500;
timer.timeout.connect(() => {
    const report = JSON.stringify(windows().filter(isInView).map(describe));
    if (report !== last) callDBus(RECIPIENT, "/", "org.noisedrift.Wallpaper", "Windows", (last = report));
});
timer.start();
