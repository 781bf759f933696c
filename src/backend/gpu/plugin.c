/* What the GPU plug-in shows to libaxil. */
#include "backend/gpu/group.h"

static const char *processor(const ax_backend_context *context)
{
    return context->properties.name;
}

static ax_device_counters count_device_calls(const ax_backend_context *context)
{
    return (ax_device_counters){context->launches, context->copies, context->allocations};
}

static const ax_backend gpu_backend = {
    .name = "gpu",
    .open = ax_open_device,
    .close = ax_close_device,
    .processor = processor,
    .count_device_calls = count_device_calls,
    .create_group = ax_create_device_group,
    .destroy_group = ax_destroy_device_group,
    .prepare = ax_prepare_on_device,
    .dispatch = ax_dispatch_to_device,
    .collect = ax_collect_from_device,
    .read_values = ax_read_from_device,
    .write_values = ax_write_to_device,
    .update_cells = ax_update_device_cells,
    .update_globals = ax_update_device_globals,
    .read_state = ax_read_device_state,
    .write_state = ax_write_device_state,
};

__attribute__((visibility("default"))) const ax_plugin ax_gpu_plugin = {
    AX_BACKEND_VERSION, AXIL_VERSION, &gpu_backend, ax_count_devices, ax_describe_device};
