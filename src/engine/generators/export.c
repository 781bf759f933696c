#include "engine/generators/export.h"

#include <stdlib.h>

#include "engine/generators/drives.h"

static bool precedes(const ax_trains *a, const ax_trains *b)
{
    return a->time_ms != b->time_ms ? a->time_ms < b->time_ms : a->cell < b->cell;
}

static void sift_down(ax_trains *heap, int64_t count, int64_t place)
{
    ax_trains moved = heap[place];
    for (int64_t child = 2 * place + 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &moved))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = moved;
}

/* `drive` is NULL for a population's own trains. */
static axil_status merge_trains(const axil_model *model, const ax_population *population,
                                const ax_drive *drive, double until_ms, ax_spike_fn take,
                                void *context, axil_error **err)
{
    int32_t count = population->count;
    if (count == 0)
        return AXIL_OK;
    ax_trains *heap = calloc((size_t)count, sizeof *heap);
    if (!heap)
        return ax_out_of_memory(err);
    for (int32_t cell = count - 1; cell >= 0; cell--) {
        heap[cell] = drive ? ax_trains_from(drive->generator, cell,
                                            ax_driven_sites(model, drive, cell)->count, 0)
                           : ax_trains_from(population->generator, cell, 1, 0);
        sift_down(heap, count, cell);
    }
    axil_status status = AXIL_OK;
    while (status == AXIL_OK && heap->time_ms < until_ms) {
        status = take(context, heap->time_ms, heap->cell, heap->site, err);
        ax_next_spike(heap);
        sift_down(heap, count, 0);
    }
    free(heap);
    return status;
}

static axil_status visit_given(const axil_model *model, const ax_population *population,
                               double until_ms, ax_spike_fn take, void *context, axil_error **err)
{
    for (int64_t i = 0; i < model->n_given_spikes && model->given_spikes[i].time_ms < until_ms;
         i++) {
        int32_t cell = model->given_spikes[i].source - population->first_source;
        if (cell >= 0 && cell < population->count)
            AX_TRY(take(context, model->given_spikes[i].time_ms, cell, 0, err));
    }
    return AXIL_OK;
}

axil_status ax_visit_population_spikes(const axil_model *model, int32_t population, double until_ms,
                                       ax_spike_fn take, void *context, axil_error **err)
{
    const ax_population *source = &model->populations[population];
    if (source->n_cell_types > 0 || (source->generator && source->generator->kind == AX_EXTERNAL))
        return ax_fail(err, AXIL_E_INPUT,
                       "\"%s\" %s, so only a run can tell its spikes; expected a population with "
                       "\"poisson\", \"regular\" or \"spikes\"",
                       source->name, source->generator ? "is external" : "holds simulated cells");
    if (!source->generator)
        return visit_given(model, source, until_ms, take, context, err);
    return merge_trains(model, source, NULL, until_ms, take, context, err);
}

axil_status ax_visit_drive_spikes(const axil_model *model, int32_t drive, double until_ms,
                                  ax_spike_fn take, void *context, axil_error **err)
{
    const ax_drive *chosen = &model->drives[drive];
    return merge_trains(model, &model->populations[chosen->to], chosen, until_ms, take, context,
                        err);
}
