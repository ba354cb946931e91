/* A Vulkan layer that prints what the driver's compiler says of each pipeline. It drops all submissions and ends
 * all waits at once, so that it needs no GPU.
 *
 * Each shader of a pipeline is one line on standard error, with tabs between its parts:
 *     shader  ENTRY_POINT  NAME=NUMBER  NAME=NUMBER ...
 * A pipeline that failed, or that has no statistics, is such a line with no numbers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

enum { MOST_STATISTICS = 64 };

static PFN_vkGetInstanceProcAddr next_instance_lookup;
static PFN_vkGetDeviceProcAddr next_device_lookup;
static VkInstance instance;
#define NEXT(name) ((PFN_##name)next_device_lookup(device, #name))

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *memory,
                               VkInstance *made) {
    VkLayerInstanceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
        link = (void *)link->pNext;
    next_instance_lookup = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)next_instance_lookup(NULL, "vkCreateInstance"))(info, memory, made);
    instance = *made;
    return result;
}

/* The device also gets the extension that gives statistics. */
static VkResult CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *memory,
                             VkDevice *made) {
    VkLayerDeviceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
        link = (void *)link->pNext;
    next_device_lookup = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    const char *extensions[info->enabledExtensionCount + 1];
    memcpy(extensions, info->ppEnabledExtensionNames, info->enabledExtensionCount * sizeof *extensions);
    extensions[info->enabledExtensionCount] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, (void *)info->pNext, VK_TRUE};
    VkDeviceCreateInfo more = *info;
    more.pNext = &feature;
    more.ppEnabledExtensionNames = extensions;
    more.enabledExtensionCount++;
    return ((PFN_vkCreateDevice)next_instance_lookup(instance, "vkCreateDevice"))(gpu, &more, memory, made);
}

static VkResult report(VkDevice device, const VkPipeline *pipeline, const char *entry_point, VkResult result) {
    VkPipelineInfoKHR whole = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, *pipeline};
    uint32_t shaders = 0;
    if (result == VK_SUCCESS) NEXT(vkGetPipelineExecutablePropertiesKHR)(device, &whole, &shaders, NULL);
    if (!shaders) fprintf(stderr, "shader\t%s\n", entry_point);
    for (uint32_t shader = 0; shader < shaders; shader++) {
        VkPipelineExecutableInfoKHR which = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL, *pipeline, shader};
        VkPipelineExecutableStatisticKHR statistics[MOST_STATISTICS] = {
            [0 ... MOST_STATISTICS - 1] = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR}};
        uint32_t count = MOST_STATISTICS;
        NEXT(vkGetPipelineExecutableStatisticsKHR)(device, &which, &count, statistics);
        flockfile(stderr);
        fprintf(stderr, "shader\t%s", entry_point);
        for (VkPipelineExecutableStatisticKHR *it = statistics; it < statistics + count; it++)
            if (it->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
                fprintf(stderr, "\t%s=%llu", it->name, (unsigned long long)it->value.u64);
        fprintf(stderr, "\n");
        funlockfile(stderr);
    }
    return result;
}

/* wgpu makes one pipeline at a time. */
static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *memory,
                                       VkPipeline *made) {
    if (count != 1) abort();
    VkComputePipelineCreateInfo more = *info;
    more.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    VkResult result = NEXT(vkCreateComputePipelines)(device, cache, 1, &more, memory, made);
    return report(device, made, info->stage.pName, result);
}

static VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *info, const VkAllocationCallbacks *memory,
                                        VkPipeline *made) {
    if (count != 1) abort();
    VkGraphicsPipelineCreateInfo more = *info;
    more.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    VkResult result = NEXT(vkCreateGraphicsPipelines)(device, cache, 1, &more, memory, made);
    return report(device, made, info->pStages[info->stageCount - 1].pName, result);
}

/* A semaphore is the address of its value, which a submission sets at once. */
static VkResult CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info, const VkAllocationCallbacks *memory,
                                VkSemaphore *made) {
    *made = calloc(1, sizeof(uint64_t));
    return VK_SUCCESS;
}

static VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    *value = *(uint64_t *)semaphore;
    return VK_SUCCESS;
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    for (const VkSubmitInfo *submit = submits; submit < submits + count; submit++)
        for (const VkTimelineSemaphoreSubmitInfo *link = submit->pNext; link; link = link->pNext)
            if (link->sType == VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO)
                for (uint32_t i = 0; i < link->signalSemaphoreValueCount; i++)
                    *(uint64_t *)submit->pSignalSemaphores[i] = link->pSignalSemaphoreValues[i];
    return VK_SUCCESS;
}

static VkResult succeed(void) { return VK_SUCCESS; }

#define REPLACE(name, function) \
    if (!strcmp(wanted, "vk" #name) || !strcmp(wanted, "vk" #name "KHR")) return (PFN_vkVoidFunction)function;

PFN_vkVoidFunction device_lookup(VkDevice device, const char *wanted) {
    REPLACE(GetDeviceProcAddr, device_lookup)
    REPLACE(CreateComputePipelines, CreateComputePipelines)
    REPLACE(CreateGraphicsPipelines, CreateGraphicsPipelines)
    REPLACE(CreateSemaphore, CreateSemaphore)
    REPLACE(GetSemaphoreCounterValue, GetSemaphoreCounterValue)
    REPLACE(QueueSubmit, QueueSubmit)
    REPLACE(DestroySemaphore, succeed)
    REPLACE(WaitSemaphores, succeed)
    REPLACE(WaitForFences, succeed)
    REPLACE(GetFenceStatus, succeed)
    REPLACE(DeviceWaitIdle, succeed)
    REPLACE(QueueWaitIdle, succeed)
    /* The driver would look inside our semaphores. */
    REPLACE(SetDebugUtilsObjectNameEXT, succeed)
    return next_device_lookup(device, wanted);
}

PFN_vkVoidFunction instance_lookup(VkInstance owner, const char *wanted) {
    REPLACE(GetInstanceProcAddr, instance_lookup)
    REPLACE(GetDeviceProcAddr, device_lookup)
    REPLACE(CreateInstance, CreateInstance)
    REPLACE(CreateDevice, CreateDevice)
    REPLACE(SetDebugUtilsObjectNameEXT, succeed)
    return next_instance_lookup ? next_instance_lookup(owner, wanted) : NULL;
}
