/* A cell group on the device: its stream, its memory, and the buffers that cross each period. */
#ifndef AX_GPU_GROUP_H
#define AX_GPU_GROUP_H

#include "backend/common/group.h"
#include "backend/gpu/device.h"
#include "backend/gpu/image.h"

/* A batch in a pinned buffer: its events, its deliveries, and each tile's first delivery. */
typedef struct ax_staged_batch {
    int64_t first_step;
    double clock_ms;
    int32_t n_steps;
    size_t deliveries_at, first_delivery_at, bytes; /* No bytes without events. */
    ax_buffer batch, results;
} ax_staged_batch;

/* After the image, the group's device memory holds
 *
 *     crossing words | CUB's workspace | samples | summary | compacted words
 *
 * A period's samples end at the summary, so that one copy brings back all those results. With
 * emitters there follow, for a second copy from the outbox on,
 *
 *     each emitter's count | outbox | emissions
 *
 * Last comes the annex, for constants that were uniform or shared until an update changed them. */
struct ax_backend_group {
    ax_common_group common;
    ax_backend_context *context;
    int32_t n_ports;
    int32_t n_batch_tiles; /* The layout's. */
    bool is_in_lockstep;   /* Junctions join some of its tiles. */
    const ax_spike_source *detectors;

    ax_image image; /* Its bytes are freed once they are on the device. */
    size_t words_at, compaction_at, compaction_bytes, summary_at, counts_at, outbox_at,
        memory_bytes;
    size_t usual_batch_bytes;
    int64_t usual_words;     /* Compacted words that come back with the summary. */
    int64_t usual_emissions; /* Those that come back with the outbox. */
    int32_t emission_room;   /* For one emitter and period. */

    cudaStream_t stream;
    ax_buffer memory, batch;
    ax_buffer outbox, monitored; /* These are the host's. */
    ax_staged_batch staged[2];   /* The host fills one while the device uses the other. */
    int next;                    /* The one not dispatched. */

    char *burst; /* For a period with more words or emissions than the usual. */
    int64_t burst_capacity;

    ax_device_tile *tiles; /* The host's copy; NULL until a call between periods needs it. */
    ax_image annex;        /* Likewise, and empty at first. */
    size_t annex_at;
};

/* group.c */
bool ax_create_device_group(ax_backend_context *context, const ax_group_spec *spec,
                            ax_backend_group **out, ax_group_layout *layout,
                            ax_backend_failure *failure);
void ax_destroy_device_group(ax_backend_group *group);

/* Moves the group to the device, if it is not there. This waits for the first dispatch, when all
 * groups exist and the size of the whole model is known. */
bool ax_upload_group(ax_backend_group *group, ax_backend_failure *failure);

/* period.c */
bool ax_prepare_on_device(ax_backend_group *group, const ax_batch *batch,
                          ax_backend_failure *failure);
bool ax_dispatch_to_device(ax_backend_group *group, ax_backend_failure *failure);
bool ax_collect_from_device(ax_backend_group *group, ax_period_results *results,
                            ax_backend_failure *failure);

/* Waits even if not all were queued, so that the caller may free what the others use. */
bool ax_finish_copies(ax_backend_group *group, bool all_queued, ax_backend_failure *failure);

/* For rare, unplanned copies to the host. It waits for them. */
bool ax_fetch(ax_backend_group *group, void *to, size_t offset, size_t bytes,
              ax_backend_failure *failure);

/* values.c */
bool ax_read_from_device(ax_backend_group *group, const ax_probe *places, int64_t count,
                         double *values, ax_backend_failure *failure);
bool ax_write_to_device(ax_backend_group *group, const ax_probe *places, int64_t count,
                        const double *values, ax_backend_failure *failure);
bool ax_read_device_state(ax_backend_group *group, struct ax_group_state *state,
                          ax_backend_failure *failure);
bool ax_write_device_state(ax_backend_group *group, const struct ax_group_state *state,
                           ax_backend_failure *failure);

/* revise.c */
bool ax_update_device_cells(ax_backend_group *group, const ax_group_spec *spec,
                            ax_backend_failure *failure);
bool ax_update_device_globals(ax_backend_context *context, ax_backend_failure *failure);

/* emissions.c: these four do nothing for a group without emitters. The first adds to memory_bytes.
 */
void ax_size_outbox(ax_backend_group *group, int64_t usual_emissions);
bool ax_queue_outbox_clearing(ax_backend_group *group, ax_backend_failure *failure);
bool ax_queue_outbox_copy(ax_backend_group *group, ax_backend_failure *failure);
bool ax_read_emissions(ax_backend_group *group, ax_period_results *results,
                       ax_backend_failure *failure);

static inline size_t ax_usual_outbox_bytes(const ax_backend_group *group)
{
    return group->image.n_emitters == 0
               ? 0
               : sizeof(ax_device_outbox) +
                     (size_t)group->usual_emissions * sizeof(ax_device_emission);
}

static inline int64_t ax_crossing_words(const ax_backend_group *group, int32_t n_steps)
{
    return (int64_t)(n_steps / AX_GPU_STEPS_PER_WORD + 1) * group->image.n_detectors;
}

#endif
