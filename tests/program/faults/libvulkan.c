/* Stands in front of the Vulkan loader at REAL, and fails on cue.
 *
 * While a file called `vulkan-fails` holds "FUNCTION CODE ENDED_BY", that function returns that code,
 * or with the code 1000 never returns.
 * The next call of ENDED_BY removes the file, or puts `vulkan-fails-next` in its place. Until then a
 * lost device fails every call here, and a lost surface all of its own. `vulkan-failed` appears with
 * the first failure. With -DDROPS_LAUNCHES, launching a CUDA kernel does nothing. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NEVER_RETURNS = 1000, DEVICE_LOST = -4, SURFACE_LOST = -1000000000 };

/* Every function here takes at most six arguments, each of which fits a register. */
typedef int (*Function)(void *, void *, void *, void *, void *, void *);
typedef void *(*Lookup)(void *, const char *);

#define FUNCTIONS(X) \
    X(vkCreateDevice) X(vkCreateSwapchainKHR) X(vkAcquireNextImageKHR) X(vkQueuePresentKHR) X(vkQueueSubmit) \
    X(vkWaitSemaphores) X(vkGetSemaphoreCounterValue) X(vkAllocateMemory) X(vkCreateComputePipelines)

static Lookup real_device_lookup;
static void *device;
static _Atomic int has_failed;

static int failure(const char *name) {
    char function[64], ended_by[64];
    int code;
    FILE *cue = fopen("vulkan-fails", "r");
    int is_cued = cue && fscanf(cue, "%63s %d %63s", function, &code, ended_by) == 3;
    if (cue) fclose(cue);
    if (is_cued && has_failed && !strcmp(name, ended_by)) {
        has_failed = 0;
        if (rename("vulkan-fails-next", "vulkan-fails")) remove("vulkan-fails");
        return failure(name);
    }
    if (!is_cued) return has_failed = 0;
    int is_lost_too = has_failed && (code == DEVICE_LOST || (code == SURFACE_LOST && strstr(name, "KHR")));
    if (strcmp(name, function) && !is_lost_too) return 0;
    /* A device that is really lost has stopped, and what it was using may be freed. */
    if (!has_failed && code == DEVICE_LOST) ((int (*)(void *))real_device_lookup(device, "vkDeviceWaitIdle"))(device);
    if (!has_failed) fclose(fopen("vulkan-failed", "w"));
    has_failed = 1;
    while (code == NEVER_RETURNS) pause();
    return code;
}

#define DEFINE(function) \
    static Function real_##function; \
    static int our_##function(void *a, void *b, void *c, void *d, void *e, void *f) { \
        int code = failure(#function); \
        return code ? code : real_##function(a, b, c, d, e, f); \
    }
FUNCTIONS(DEFINE)

static void do_nothing(void) {}

static void *wrapped(const char *name, void *real) {
#ifdef DROPS_LAUNCHES
    if (!strcmp(name, "vkCmdCuLaunchKernelNVX")) return do_nothing;
#endif
#define WRAP(function) \
    if (real && !strcmp(name, #function)) return real_##function = real, our_##function;
    FUNCTIONS(WRAP)
    return real;
}

static void *device_lookup(void *owner, const char *name) {
    device = owner;
    return wrapped(name, real_device_lookup(owner, name));
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    void *real = ((Lookup)dlsym(dlopen(REAL, RTLD_NOW), __func__))(instance, name);
    if (real && !strcmp(name, "vkGetDeviceProcAddr")) return real_device_lookup = real, device_lookup;
    return wrapped(name, real);
}
