/* A CUDA library that fails on cue. It computes nothing.
 *
 * With -DREAL it is linked against the real one, and stands only in front of the calls that fail.
 * Once a file called `cuda-fails` exists, the context is dead as after a suspend: the signal that
 * Vulkan waits for is accepted and never sent, and waiting for the stream fails. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SUCCESS = 0, LAUNCH_FAILED = 719 };

static int is_dead(void) { return access("cuda-fails", F_OK) == 0; }

#ifdef REAL
static _Atomic int has_dropped_a_signal;

int cuSignalExternalSemaphoresAsync(void *semaphores, void *values, unsigned count, void *stream) {
    int (*real)(void *, void *, unsigned, void *) = dlsym(RTLD_NEXT, __func__);
    if (is_dead()) has_dropped_a_signal = 1;
    return has_dropped_a_signal ? SUCCESS : real(semaphores, values, count, stream);
}

int cuStreamSynchronize(void *stream) {
    int (*real)(void *) = dlsym(RTLD_NEXT, __func__);
    int status = real(stream);
    return has_dropped_a_signal ? LAUNCH_FAILED : status;
}
#elif !defined(EMPTY)
#ifndef INIT
#define INIT SUCCESS
#endif
#ifndef LOAD
#define LOAD SUCCESS
#endif

int cuInit(void) { return INIT; }
int cuModuleLoadData(void) { return LOAD; }
int cuStreamSynchronize(void) { return is_dead() ? LAUNCH_FAILED : SUCCESS; }
int cuDeviceGetCount(int *count) { *count = 1; return SUCCESS; }
int cuDeviceGetName(char *name) { strcpy(name, "Pretend GPU"); return SUCCESS; }
int cuMemHostAlloc(void **memory, size_t bytes) { *memory = calloc(bytes, 1); return SUCCESS; }
int cuMemFreeHost(void *memory) { free(memory); return SUCCESS; }

#define IDLE(name) int name(void) { return SUCCESS; }
IDLE(cuDeviceGet) IDLE(cuDeviceGetUuid) IDLE(cuDevicePrimaryCtxSetFlags_v2) IDLE(cuDevicePrimaryCtxRetain)
IDLE(cuDevicePrimaryCtxRelease_v2) IDLE(cuCtxSetCurrent) IDLE(cuModuleGetFunction) IDLE(cuModuleUnload)
IDLE(cuStreamCreate) IDLE(cuStreamDestroy_v2) IDLE(cuEventCreate) IDLE(cuEventRecord) IDLE(cuEventElapsedTime)
IDLE(cuEventDestroy_v2) IDLE(cuMemAlloc_v2) IDLE(cuMemFree_v2) IDLE(cuMemcpyHtoDAsync_v2) IDLE(cuMemcpy3DAsync_v2)
IDLE(cuArray3DCreate_v2) IDLE(cuArrayDestroy) IDLE(cuSurfObjectCreate) IDLE(cuSurfObjectDestroy) IDLE(cuLaunchKernel)
#endif
