/* axil devices: the processors that a simulation can run on. */
#include <stdio.h>

#include "commands.h"
#include "console.h"
#include "json_access.h"

static void print_devices(json_object *devices)
{
    json_object *cpu = ax_json_member(devices, "cpu"), *gpus = ax_json_member(devices, "gpus");
    long long cores = ax_json_whole(cpu, "cores");
    printf("multicore: %lld core%s, %s\n", cores, ax_plural(cores), ax_json_text(cpu, "processor"));
    for (size_t i = 0; i < ax_json_length(gpus); i++) {
        json_object *gpu = json_object_array_get_idx(gpus, i);
        printf("gpu %zu: %s, compute capability %s, %lld multiprocessors, %.1f GiB\n", i,
               ax_json_text(gpu, "name"), ax_json_text(gpu, "compute_capability"),
               ax_json_whole(gpu, "multiprocessors"),
               ax_json_real(gpu, "memory_bytes") / (1 << 30));
    }
    if (ax_json_member(devices, "gpu_problem"))
        printf("gpu: not available: %s\n", ax_json_text(devices, "gpu_problem"));
}

int ax_devices(const ax_arguments *arguments)
{
    char *text = NULL;
    axil_error *error = NULL;
    axil_status outcome = axil_devices_inspect(&text, &error);
    int status = ax_exit_for(outcome, error);
    if (status != AX_EXIT_OK)
        return status;
    json_object *devices = json_tokener_parse(text);
    axil_text_destroy(text);
    if (!devices)
        return ax_no_memory();
    if (arguments->json)
        status = ax_json_print(devices);
    else
        print_devices(devices);
    json_object_put(devices);
    return status;
}
