/* Decides which instances a back end gets: leaks are in the cable already, and linear synapses
 * with equal parameters at one node are one. Whatever is recorded or pointed to stays itself, and
 * a label that an ensemble varies merges with no other. */
#include <stdlib.h>
#include <string.h>

#include "engine/ensemble/spec.h"
#include "engine/model/draft.h"

/* Labels of one mechanism with equal parameters, and the last instance that they may share. */
typedef struct synapse_kind {
    int32_t node, lowered;
} synapse_kind;

static int compare_parameters(const void *first, const void *second)
{
    const ax_draft_label *a = *(const ax_draft_label *const *)first;
    const ax_draft_label *b = *(const ax_draft_label *const *)second;
    for (int32_t p = 0; p < a->mechanism->n_parameters; p++) {
        if (a->values[p].number != b->values[p].number)
            return a->values[p].number < b->values[p].number ? -1 : 1;
    }
    return 0;
}

static bool is_varied(const ax_draft *cell, const ax_draft_label *label)
{
    for (const ax_variation *one = cell->spec->variations; one; one = one->next)
        if (one->place && strcmp(one->place, label->spec->label) == 0)
            return true;
    return false;
}

static synapse_kind *new_kind(ax_draft *cell)
{
    synapse_kind *kind = AX_NEW(&cell->scratch, synapse_kind, 1);
    if (kind)
        kind->node = -1;
    return kind;
}

/* Gives each of the mechanism's labels its kind, in an array that parallels the cell's labels. */
static axil_status find_kinds(ax_draft *cell, const ax_mechanism *mechanism, synapse_kind **kind_of)
{
    const ax_draft_label **sorted =
        AX_NEW(&cell->scratch, const ax_draft_label *, cell->spec->n_places);
    if (!sorted)
        return ax_out_of_memory(cell->err);
    int32_t count = 0;
    for (int32_t i = 0; i < cell->spec->n_places; i++) {
        if (cell->labels[i].mechanism == mechanism)
            sorted[count++] = &cell->labels[i];
    }
    qsort(sorted, (size_t)count, sizeof(const ax_draft_label *), compare_parameters);
    synapse_kind *kind = NULL;
    for (int32_t i = 0; i < count; i++) {
        if (i == 0 || compare_parameters(&sorted[i - 1], &sorted[i]) != 0)
            kind = new_kind(cell);
        synapse_kind *own = is_varied(cell, sorted[i]) ? new_kind(cell) : kind;
        if (!own)
            return ax_out_of_memory(cell->err);
        kind_of[sorted[i] - cell->labels] = own;
    }
    return AXIL_OK;
}

static axil_status merge_points(ax_draft *cell, const ax_mechanism *mechanism)
{
    ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    synapse_kind **kind_of = AX_NEW(&cell->scratch, synapse_kind *, cell->spec->n_places);
    if (!kind_of)
        return ax_out_of_memory(cell->err);
    AX_TRY(find_kinds(cell, mechanism, kind_of));
    for (int32_t i = 0; i < use->n_instances; i++) {
        ax_draft_instance *instance = &use->instances[i];
        synapse_kind *kind = kind_of[instance->label];
        if (!instance->is_observed && kind->node == instance->node) {
            instance->lowered = kind->lowered;
            continue;
        }
        instance->is_kept = true;
        instance->lowered = use->n_kept++;
        if (!instance->is_observed)
            *kind = (synapse_kind){instance->node, instance->lowered};
    }
    return AXIL_OK;
}

axil_status ax_choose_instances(ax_draft *cell, const ax_mechanism *mechanism)
{
    ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    if (use->is_placed && cell->run->merge_synapses && mechanism->is_linear &&
        !mechanism->emits_spikes && mechanism->n_pointers == 0)
        return merge_points(cell, mechanism);
    for (int32_t i = 0; i < use->n_instances; i++) {
        ax_draft_instance *instance = &use->instances[i];
        instance->is_kept = !mechanism->is_leak || instance->is_observed;
        if (instance->is_kept)
            instance->lowered = use->n_kept++;
    }
    return AXIL_OK;
}
