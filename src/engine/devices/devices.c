/* Chooses a back end, and lists what there is to choose from. */
#include "engine/devices/devices.h"

#include <string.h>

#include "engine/devices/loader.h"
#include "support/json_writer.h"
#include "support/pool.h"

/* A step takes a GPU some microseconds however small the model, and a period some tens more. A row
 * takes it about as long as a hundred compartments take a core. */
enum { GPU_LEAST_COMPARTMENTS = 50000, GPU_LEAST_DELAY_STEPS = 16, COMPARTMENTS_PER_ROW = 100 };

const ax_plugin *ax_find_gpus(int32_t *count, ax_backend_failure *reason)
{
    static const ax_plugin_kind kind = {.name = "GPU",
                                        .file = "libaxil-gpu.so",
                                        .symbol = "ax_gpu_plugin",
                                        .variable = "AXIL_GPU_PLUGIN",
                                        .needs = "the CUDA Toolkit (12.8 or later)",
                                        .version = AX_BACKEND_VERSION};
    *count = 0;
    const ax_plugin *plugin = ax_load_plugin(&kind, reason);
    return plugin && plugin->count_devices(count, reason) ? plugin : NULL;
}

static bool gpu_gains(const ax_workload *work)
{
    return work->n_compartments >= GPU_LEAST_COMPARTMENTS &&
           work->n_compartments >= COMPARTMENTS_PER_ROW * work->serial_rows * work->n_threads &&
           work->delay_steps >= GPU_LEAST_DELAY_STEPS;
}

bool ax_is_auto(const char *name)
{
    return !name || strcmp(name, "auto") == 0;
}

axil_status ax_choose_backend(const char *name, const ax_workload *work, const ax_backend **out,
                              axil_error **err)
{
    bool is_auto = ax_is_auto(name);
    bool is_gpu = !is_auto && strcmp(name, "gpu") == 0;
    if (!is_auto && !is_gpu && strcmp(name, "multicore") != 0)
        return ax_fail(err, AXIL_E_INPUT, "the back end is \"%s\"; expected auto, multicore or gpu",
                       name);
    int32_t n_gpus = 0;
    ax_backend_failure reason = {0};
    const ax_plugin *plugin =
        is_gpu || (is_auto && gpu_gains(work)) ? ax_find_gpus(&n_gpus, &reason) : NULL;
    if (is_gpu && !plugin)
        return ax_fail(err, AXIL_E_INPUT, "the gpu back end is not available: %s", reason.message);
    *out = plugin ? plugin->backend : &ax_multicore_backend;
    return AXIL_OK;
}

static void write_gpus(ax_writer *out)
{
    int32_t count = 0;
    ax_backend_failure reason = {0};
    const ax_plugin *plugin = ax_find_gpus(&count, &reason);
    ax_open_bracket(out, "gpus", '[');
    ax_device_info gpu;
    for (int32_t i = 0; plugin && i < count && plugin->describe_device(i, &gpu, &reason); i++) {
        ax_open_bracket(out, NULL, '{');
        ax_write_text(out, "name", gpu.name);
        ax_write_formatted(out, "compute_capability", "%d.%d", gpu.major, gpu.minor);
        ax_write_count(out, "multiprocessors", gpu.multiprocessors);
        ax_write_count(out, "memory_bytes", gpu.memory_bytes);
        ax_write_count(out, "shared_bytes_per_block", gpu.shared_bytes_per_block);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
    ax_write_text(out, "gpu_problem", reason.message[0] ? reason.message : NULL);
}

typedef struct cpu_info {
    int cores;
    const char *processor;
} cpu_info;

static void write_devices(ax_writer *out, const void *subject)
{
    const cpu_info *cpu = subject;
    ax_open_bracket(out, "cpu", '{');
    ax_write_count(out, "cores", cpu->cores);
    ax_write_text(out, "processor", cpu->processor);
    ax_close_bracket(out, '}');
    write_gpus(out);
}

axil_status axil_devices_inspect(char **json, axil_error **err)
{
    if (!json)
        return ax_fail(err, AXIL_E_INPUT, "%s: json is NULL", __func__);
    *json = NULL;
    ax_pool *pool = NULL;
    AX_TRY(ax_pool_create(0, &pool, err));
    cpu_info cpu = {.cores = ax_pool_size(pool)};
    ax_pool_destroy(pool);
    ax_backend_failure failure = {0};
    cpu.processor = ax_multicore_processor(&failure);
    if (!cpu.processor)
        return ax_fail(err, AXIL_E_INPUT, "%s", failure.message);
    return ax_write_json(write_devices, &cpu, json, err);
}
