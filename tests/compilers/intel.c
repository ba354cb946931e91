/* Preloaded, this stands in for libdrm and the kernel, and shows Mesa a Tiger Lake GPU that does nothing.
 * Its device node is /dev/zero, so that mapping a buffer gives fresh memory. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <string.h>
#include <xf86drm.h>

enum { INTEL = 0x8086, TIGER_LAKE = 0x9a49, SUBSLICES = 6, UNITS_PER_SUBSLICE = 16 };

int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *found) {
    static char *nodes[DRM_NODE_MAX] = {"/dev/zero", "/dev/zero", "/dev/zero"};
    static drmPciBusInfo bus = {.dev = 2};
    static drmPciDeviceInfo ids = {.vendor_id = INTEL, .device_id = TIGER_LAKE};
    static drmDevice device = {nodes, 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {&bus}, {&ids}};
    *found = &device;
    return 0;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr found[], int most) {
    if (found) drmGetDevice2(0, 0, found);
    return 1;
}

void drmFreeDevice(drmDevicePtr *device) {}
void drmFreeDevices(drmDevicePtr devices[], int count) {}

/* A query with a length of zero only asks how long the answer is. */
static void answer(struct drm_i915_query_item *item) {
    if (item->query_id == DRM_I915_QUERY_TOPOLOGY_INFO || item->query_id == DRM_I915_QUERY_GEOMETRY_SUBSLICES) {
        /* The masks of one slice, of its subslices, and of each subslice's execution units follow the header. */
        enum { MASK_BYTES = 2 + SUBSLICES * UNITS_PER_SUBSLICE / 8 };
        struct drm_i915_query_topology_info *info = (void *)item->data_ptr;
        if (item->length) {
            *info = (struct drm_i915_query_topology_info){
                .max_slices = 1, .max_subslices = SUBSLICES, .max_eus_per_subslice = UNITS_PER_SUBSLICE,
                .subslice_offset = 1, .subslice_stride = 1, .eu_offset = 2, .eu_stride = UNITS_PER_SUBSLICE / 8};
            memset(info->data, 0xff, MASK_BYTES);
            info->data[0] = 1;
            info->data[1] = (1 << SUBSLICES) - 1;
        }
        item->length = sizeof *info + MASK_BYTES;
    } else if (item->query_id == DRM_I915_QUERY_ENGINE_INFO) {
        /* The caller has zeroed the one engine, which makes it the render engine. */
        struct drm_i915_query_engine_info *info = (void *)item->data_ptr;
        if (item->length) info->num_engines = 1;
        item->length = sizeof *info + sizeof info->engines[0];
    } else {
        item->length = -EINVAL;
    }
}

static int parameter(int name) {
    switch (name) {
    case I915_PARAM_CHIPSET_ID: return TIGER_LAKE;
    case I915_PARAM_MMAP_GTT_VERSION: return 4;
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return 12000000;
    default: return 1;
    }
}

/* Every request that is not named here succeeds and does nothing. */
int ioctl(int fd, unsigned long request, ...) {
    static _Atomic unsigned handles;
    va_list list;
    va_start(list, request);
    void *argument = va_arg(list, void *);
    va_end(list);
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
        return ((int (*)(int, unsigned long, void *))dlsym(RTLD_NEXT, "ioctl"))(fd, request, argument);

#define ON(name, type, ...) \
    if (_IOC_NR(request) == _IOC_NR(DRM_IOCTL_##name)) { struct type *it = argument; __VA_ARGS__; }
    ON(VERSION, drm_version,
       if (it->name) memcpy(it->name, "i915", 4), *it->date = *it->desc = '0';
       it->name_len = 4, it->date_len = it->desc_len = 1)
    ON(GET_CAP, drm_get_cap, it->value = 1)
    ON(SYNCOBJ_CREATE, drm_syncobj_create, it->handle = ++handles)
    ON(I915_GETPARAM, drm_i915_getparam, *it->value = parameter(it->param))
    ON(I915_GEM_CREATE, drm_i915_gem_create, it->handle = ++handles)
    ON(I915_GEM_CREATE_EXT, drm_i915_gem_create_ext, it->handle = ++handles)
    ON(I915_GEM_USERPTR, drm_i915_gem_userptr, it->handle = ++handles)
    ON(I915_GEM_CONTEXT_CREATE, drm_i915_gem_context_create, it->ctx_id = ++handles)
    ON(I915_GEM_VM_CREATE, drm_i915_gem_vm_control, it->vm_id = ++handles)
    ON(I915_GEM_CONTEXT_GETPARAM, drm_i915_gem_context_param, it->value = 1ull << 48)
    ON(I915_GEM_GET_APERTURE, drm_i915_gem_get_aperture, it->aper_size = 1ull << 32)
    ON(I915_QUERY, drm_i915_query,
       for (unsigned i = 0; i < it->num_items; i++) answer((struct drm_i915_query_item *)it->items_ptr + i))
    return 0;
}
