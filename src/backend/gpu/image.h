/* Builds, on the host, the bytes that a group starts with on the device. */
#ifndef AX_GPU_IMAGE_H
#define AX_GPU_IMAGE_H

#include "backend/common/census.h"
#include "backend/common/coupling.h"
#include "backend/gpu/kernels/layout.h"

/* A detector or an emitter: its cell in the group, and its number among that cell's sources. */
typedef struct ax_spike_source {
    int32_t cell, source;
} ax_spike_source;

typedef struct ax_image {
    char *bytes; /* The caller frees them. */
    int64_t size, capacity;
    bool failed; /* For lack of memory. Later additions do nothing. */

    ax_offset tiles, fault_keys, verdicts, ports, bridges, published_mV, waves, monitored;
    int32_t n_detectors, n_emitters;
    ax_spike_source *emitters; /* The caller frees these too. */
    int64_t emitter_capacity;
    int64_t shared_bytes; /* The largest workspace that lies in shared memory. */
} ax_image;

/* What all groups of a simulation are built from. The arrays are by mechanism id. */
typedef struct ax_image_inputs {
    const ax_backend_settings *settings;
    double *const *shared;
    const int32_t *members;
} ax_image_inputs;

static inline int32_t ax_count_columns(const ax_mechanism *mechanism)
{
    return 1 + mechanism->n_constants + mechanism->n_links;
}

/* An ax_device_block and its columns. */
static inline int64_t ax_descriptor_bytes(const ax_mechanism *mechanism)
{
    return (int64_t)(sizeof(ax_device_block) +
                     (size_t)ax_count_columns(mechanism) * sizeof(ax_device_column));
}

/* Sets the census's positions. Returns the slots by position, or NULL for lack of memory. */
const int32_t *ax_choose_device_positions(ax_tile_plan *plan, const ax_census *census);

/* A tile whose workspace exceeds shared_limit_bytes gets one in the image. */
bool ax_build_image(const ax_tiling *tiling, const ax_port_plan *coupling,
                    const ax_group_spec *spec, ax_image_inputs inputs, int64_t shared_limit_bytes,
                    ax_image *image);

#endif
