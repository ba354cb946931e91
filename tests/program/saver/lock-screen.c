/* Stands in for the Windows Runtime's LockScreen and StorageFile, which Wine lacks. The picture's URL is kept in
   C:\lock-screen.txt. Each object is only a table of methods, in the order of its interface. */
#include <share.h>
#include <stdio.h>
#include <windows.h>
#include <shlwapi.h>
#include <winstring.h>

static const char STORE[] = "C:\\lock-screen.txt";
static WCHAR opened[MAX_PATH];

/* One process at a time, so that none reads the file while it is empty. */
static FILE *open_store(const char *mode) {
    FILE *store;
    while (!(store = _fsopen(STORE, mode, _SH_DENYRW))) Sleep(1);
    return store;
}

static HRESULT query(void *self, const GUID *interface_id, void **found) {
    *found = self;
    return S_OK;
}

static ULONG count(void *self) { return 1; }

/* The methods of IUnknown come first, and then three of IInspectable that are not used. */
#define OBJECT(name, ...) static void *name##_methods[] = {query, count, count, 0, 0, 0, __VA_ARGS__}, *name = name##_methods

/* An asynchronous result also serves as its IAsyncInfo, whose second method this is. */
static HRESULT status(void *self, int *completed) {
    *completed = 1;
    return S_OK;
}

static HRESULT no_result(void *self) { return S_OK; }
OBJECT(action, 0, status, no_result);
OBJECT(file, 0);

static HRESULT file_result(void *self, void **result) { return query(&file, 0, result); }
OBJECT(opening, 0, status, file_result);

static HRESULT get_file_from_path(void *self, HSTRING path, void **result) {
    lstrcpynW(opened, WindowsGetStringRawBuffer(path, 0), MAX_PATH);
    return PathFileExistsW(opened) ? query(&opening, 0, result) : HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND);
}
OBJECT(storage_file, get_file_from_path);

static HRESULT absolute_uri(void *self, HSTRING *result) {
    WCHAR url[MAX_PATH] = {0};
    FILE *store = open_store("r");
    fgetws(url, MAX_PATH, store);
    fclose(store);
    return WindowsCreateString(url, wcslen(url), result);
}
OBJECT(uri, absolute_uri);

static HRESULT original_image_file(void *self, void **result) { return query(&uri, 0, result); }

static HRESULT set_image_file(void *self, void *picture, void **result) {
    WCHAR url[MAX_PATH];
    DWORD length = MAX_PATH;
    UrlCreateFromPathW(opened, url, &length, 0);
    FILE *store = open_store("w");
    fputws(url, store);
    fclose(store);
    return query(&action, 0, result);
}
OBJECT(lock_screen, original_image_file, 0, set_image_file);

__declspec(dllexport) HRESULT WINAPI DllGetActivationFactory(HSTRING class_id, void **factory) {
    const WCHAR *name = WindowsGetStringRawBuffer(class_id, 0);
    if (!wcscmp(name, L"Windows.System.UserProfile.LockScreen")) return query(&lock_screen, 0, factory);
    if (!wcscmp(name, L"Windows.Storage.StorageFile")) return query(&storage_file, 0, factory);
    return CLASS_E_CLASSNOTAVAILABLE;
}
