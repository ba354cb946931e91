/* Stands in for Explorer's desktop, as it is before Windows 11 24H2, or with an argument, from then on.
 * Each line of standard input is an order, and is answered with a line:
 *   t  the children of the window that a wallpaper belongs in, the frontmost first
 *   m  shows a maximised window, or hides it
 *   s  lets that window's wallpaper be seen on the X server
 *   w  from 24H2, makes its WorkerW anew, directly under the icons
 *   r  restarts the desktop */
#include <stdio.h>
#include <windows.h>

static BOOL is_new;
static HWND manager, holder, worker, maximised;

/* Never active, and short of the whole screen: Wine gives other windows to the X window manager, which restacks them. */
static HWND make(const char *class, DWORD extended, HWND parent) {
    const DWORD style = WS_CLIPCHILDREN | WS_CLIPSIBLINGS | (parent ? WS_CHILD : WS_POPUP);
    const int side = strcmp(class, "SHELLDLL_DefView") ? 0 : 40;
    const HWND window = CreateWindowExA(extended, class, "", style, 0, 0, 0, 0, parent, 0, 0, 0);
    SetWindowPos(window, HWND_TOP, 0, 0, side ? side : 640, side ? side : 479, SWP_SHOWWINDOW | SWP_NOACTIVATE);
    return window;
}

static void start(void) {
    manager = make("Progman", is_new ? WS_EX_NOREDIRECTIONBITMAP : 0, 0);
    holder = worker = 0;
    if (is_new) make("SHELLDLL_DefView", 0, manager);
}

static void split(void) {
    worker = make("WorkerW", 0, is_new ? manager : 0);
    if (is_new) return (void)SetWindowPos(worker, HWND_BOTTOM, 0, 0, 0, 0, SWP_NOMOVE | SWP_NOSIZE | SWP_NOACTIVATE);
    holder = make("WorkerW", 0, 0);
    SetWindowPos(holder, HWND_TOP, 0, 0, 40, 40, SWP_NOACTIVATE);
    make("SHELLDLL_DefView", 0, holder);
}

static void print_tree(void) {
    for (HWND child = GetWindow(is_new ? manager : worker, GW_CHILD); child; child = GetWindow(child, GW_HWNDNEXT)) {
        char class[64];
        GetClassNameA(child, class, sizeof class);
        const BOOL is_layered = GetWindowLongA(child, GWL_EXSTYLE) & WS_EX_LAYERED;
        printf("%s%s%s; ", class, is_layered ? " layered" : "", IsWindowEnabled(child) ? "" : " disabled");
    }
}

/* Wine 8 finds no X window for another process's child unless its parent is a child that names one. */
static void show_wallpaper(void) {
    const HWND wallpaper = GetWindow(worker, GW_CHILD), between = make("Editor", 0, worker);
    SetPropA(between, "__wine_x11_whole_window", GetPropA(worker, "__wine_x11_whole_window"));
    SetParent(wallpaper, between);
}

static void remake_worker(void) {
    DestroyWindow(worker);
    worker = make("WorkerW", 0, manager);
    SetWindowPos(worker, FindWindowExA(manager, 0, "SHELLDLL_DefView", 0), 0, 0, 0, 0, SWP_NOMOVE | SWP_NOSIZE | SWP_NOACTIVATE);
}

static LRESULT CALLBACK handle_message(HWND window, UINT message, WPARAM order, LPARAM data) {
    if (message == 0x052C && window == manager && !worker) split();
    if (message != WM_APP) return DefWindowProcA(window, message, order, data);
    if (order == 't') print_tree();
    if (order == 's') show_wallpaper();
    if (order == 'w') remake_worker();
    if (order == 'm') ShowWindow(maximised, IsWindowVisible(maximised) ? SW_HIDE : SW_MAXIMIZE);
    if (order == 'r') DestroyWindow(holder), DestroyWindow(worker), DestroyWindow(manager), start();
    puts("");
    return fflush(stdout);
}

static DWORD WINAPI read_orders(void *unused) {
    for (char line[8]; fgets(line, sizeof line, stdin);) SendMessageA(maximised, WM_APP, line[0], 0);
    ExitProcess(0);
}

int main(int count, char **arguments) {
    is_new = count > 1;
    const char *classes[] = {"Progman", "WorkerW", "SHELLDLL_DefView", "Editor"};
    for (int index = 0; index < 4; index++) {
        RegisterClassA(&(WNDCLASSA){.lpfnWndProc = handle_message, .lpszClassName = classes[index], .hbrBackground = GetStockObject(WHITE_BRUSH)});
    }
    maximised = CreateWindowA("Editor", "", WS_OVERLAPPEDWINDOW, 0, 0, 200, 200, 0, 0, 0, 0);
    start();
    CreateThread(0, 0, read_orders, 0, 0, 0);
    for (MSG message; GetMessageA(&message, 0, 0, 0);) DispatchMessageA(&message);
}
