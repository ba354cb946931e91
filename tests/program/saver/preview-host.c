/* Stands in for Windows' Screen Saver Settings: prints a window's handle, and keeps the window
 * until standard input ends. */
#include <stdio.h>
#include <windows.h>

static DWORD WINAPI close_at_end_of_input(void *window) {
    while (getchar() != EOF) {}
    return PostMessageA(window, WM_CLOSE, 0, 0);
}

int main(void) {
    HWND window = CreateWindowA("STATIC", "", WS_POPUP | WS_VISIBLE | WS_CLIPCHILDREN, 0, 0, 152, 112, 0, 0, 0, 0);
    HWND preview = CreateWindowA("STATIC", "", WS_CHILD | WS_VISIBLE | WS_CLIPCHILDREN, 0, 0, 152, 112, window, 0, 0, 0);
    /* Wine 8 finds no X window for another process's child unless its parent names one. */
    SetPropA(preview, "__wine_x11_whole_window", GetPropA(window, "__wine_x11_whole_window"));
    printf("%llu\n", (unsigned long long)(UINT_PTR)preview);
    fflush(stdout);
    CreateThread(0, 0, close_at_end_of_input, window, 0, 0);
    MSG message;
    while (IsWindow(window) && GetMessageA(&message, 0, 0, 0)) DispatchMessageA(&message);
    return 0;
}
