/* What a tile leaves for the host, and for the tiles that it has junctions with. */
#ifndef AX_GPU_RESULTS_H
#define AX_GPU_RESULTS_H

#include "backend/gpu/kernels/instance.h"

AX_KERNEL long long word_index(const ax_launch *launch, const ax_device_tile *tile, int detector,
                               int steps_done)
{
    return (long long)(steps_done / AX_GPU_STEPS_PER_WORD) * launch->n_detectors +
           tile->first_detector + detector;
}

AX_KERNEL void clear_crossings(const ax_launch *launch, const ax_device_tile *tile)
{
    AX_FOR_EACH (d, tile->n_detectors) {
        for (int done = 0; done <= launch->n_steps; done += AX_GPU_STEPS_PER_WORD) {
            long long index = word_index(launch, tile, d, done);
            launch->crossing_words[index] = (unsigned long long)index << 32;
        }
    }
}

AX_KERNEL void detect_crossings(const ax_launch *launch, const ax_device_tile *tile,
                                ax_workspace work, int steps_done)
{
    AX_FOR_EACH (d, tile->n_detectors) {
        ax_device_detector *detector =
            AX_AT(ax_device_detector, launch->memory, tile->detectors) + d;
        bool was_above = steps_done > 0 && detector->is_above;
        bool is_above = work.v_mV[detector->slot] > detector->threshold_mV;
        detector->is_above = is_above;
        if (is_above && !was_above)
            launch->crossing_words[word_index(launch, tile, d, steps_done)] |=
                1ULL << (steps_done % AX_GPU_STEPS_PER_WORD);
    }
}

AX_KERNEL void sample_probe(const ax_tile_run *run, long long row, int i)
{
    const ax_launch *launch = run->launch;
    launch->samples[row * launch->n_probes + run->tile->first_probe + i] = read_place(
        launch->memory, run->work, AX_AT(ax_device_place, launch->memory, run->tile->probes)[i]);
}

AX_KERNEL void publish_voltages(const ax_tile_run *run, int steps_done)
{
    AX_FOR_EACH (i, run->tile->n_ports) {
        int port = run->tile->first_port + i;
        ax_published_row(run->launch->junctions, steps_done)[port] =
            run->work.v_mV[run->launch->junctions.ports[port].slot];
    }
}

AX_KERNEL void report_failure(const ax_tile_run *run, int steps_done, unsigned long long fault_key)
{
    atomicMin(&run->launch->summary->failure_key,
              ax_failure_key(steps_done, (int)blockIdx.x, fault_key));
}

#endif
