#include "engine/model/membrane.h"

#include <stdlib.h>
#include <string.h>

#include "engine/model/draft.h"

/* The stretches of the profile that is being made. */
typedef struct surveyor {
    const ax_draft *cell;
    ax_stretch *stretches;
    int64_t count, capacity;
    bool lacks_memory;
} surveyor;

ax_stretch ax_stretch_at(ax_profile profile, int32_t node)
{
    int32_t low = 0, high = profile.count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (profile.stretches[middle].first_node <= node)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? profile.stretches[low - 1] : (ax_stretch){0};
}

/* Nodes come in rising order. */
static void note(surveyor *survey, ax_stretch next)
{
    ax_stretch last = survey->count > 0 ? survey->stretches[survey->count - 1] : (ax_stretch){0};
    if (next.flags == last.flags && next.value == last.value)
        return;
    if (AX_RESERVE(survey->stretches, survey->capacity, survey->count + 1))
        survey->stretches[survey->count++] = next;
    else
        survey->lacks_memory = true;
}

static void note_value(surveyor *survey, int32_t index, ax_draft_value value)
{
    const ax_draft_section *section = &survey->cell->sections[index];
    int32_t count = ax_is_formula(value) || ax_is_each(value) ? section->n_segments : 1;
    for (int32_t k = 0; k < count; k++)
        note(survey,
             (ax_stretch){.first_node = section->first_node + k,
                          .value = ax_value_in(survey->cell, value, (ax_segment){index, k})});
}

static ax_profile finish_profile(surveyor *survey)
{
    int32_t count = (int32_t)survey->count;
    survey->count = 0;
    ax_stretch *kept = AX_NEW(survey->cell->kept, ax_stretch, count);
    survey->lacks_memory |= !kept;
    if (!kept || count == 0)
        return (ax_profile){0};
    return (ax_profile){count, memcpy(kept, survey->stretches, (size_t)count * sizeof *kept)};
}

static ax_profile survey_cm(surveyor *survey)
{
    const ax_draft *cell = survey->cell;
    for (int32_t i = 0; i < cell->n_sections; i++)
        note_value(survey, cell->tree_order[i], cell->sections[cell->tree_order[i]].cm_uF_per_cm2);
    return finish_profile(survey);
}

static ax_profile survey_ion(surveyor *survey, int32_t ion)
{
    const ax_draft *cell = survey->cell;
    for (int32_t i = 0; cell->ions[ion].nodes && i < cell->n_sections; i++) {
        const ax_draft_section *section = &cell->sections[cell->tree_order[i]];
        int32_t end = section->first_node + section->n_segments;
        for (int32_t node = section->first_node; node < end; node++)
            note(survey, (ax_stretch){.first_node = node, .flags = ax_ion_flags(cell, ion, node)});
    }
    return finish_profile(survey);
}

static ax_leak survey_leak(surveyor *survey, const ax_mechanism *mechanism)
{
    const ax_draft *cell = survey->cell;
    ax_draft_value *const *painted = cell->mechanisms[mechanism->id].painted;
    ax_profile *parameters = AX_NEW(cell->kept, ax_profile, mechanism->n_parameters);
    survey->lacks_memory |= !parameters;
    for (int32_t p = 0; parameters && p < mechanism->n_parameters; p++) {
        for (int32_t i = 0; mechanism->parameters[p].role == AX_GIVEN && i < cell->n_sections;
             i++) {
            if (painted[cell->tree_order[i]])
                note_value(survey, cell->tree_order[i], painted[cell->tree_order[i]][p]);
        }
        parameters[p] = finish_profile(survey);
    }
    for (int32_t i = 0; i < cell->n_sections; i++)
        note(survey, (ax_stretch){.first_node = cell->sections[cell->tree_order[i]].first_node,
                                  .flags = painted[cell->tree_order[i]] ? AX_IS_PRESENT : 0});
    return (ax_leak){mechanism, finish_profile(survey), parameters};
}

static bool has_leak(const ax_draft *cell, int32_t id)
{
    return cell->catalogue->mechanisms[id]->is_leak && cell->mechanisms[id].painted &&
           cell->mechanisms[id].n_instances > 0;
}

static bool survey_membrane(surveyor *survey, ax_membrane *out)
{
    const ax_draft *cell = survey->cell;
    const ax_catalogue *catalogue = cell->catalogue;
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++)
        out->n_leaks += has_leak(cell, id);
    ax_leak *leaks = AX_NEW(cell->kept, ax_leak, out->n_leaks);
    ax_profile *ions = AX_NEW(cell->kept, ax_profile, catalogue->n_ions);
    if (!leaks || !ions)
        return false;
    out->leaks = leaks;
    out->ions = ions;
    out->cm_uF_per_cm2 = survey_cm(survey);
    for (int32_t ion = 0; ion < catalogue->n_ions; ion++)
        ions[ion] = survey_ion(survey, ion);
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++) {
        if (has_leak(cell, id))
            *leaks++ = survey_leak(survey, catalogue->mechanisms[id]);
    }
    return !survey->lacks_memory;
}

axil_status ax_keep_membrane(const ax_draft *cell)
{
    ax_membrane *membrane = AX_NEW(cell->kept, ax_membrane, 1);
    surveyor survey = {.cell = cell};
    bool is_complete = membrane && survey_membrane(&survey, membrane);
    free(survey.stretches);
    cell->type->membrane = membrane;
    return is_complete ? ax_keep_constant_pointers(cell, membrane) : ax_out_of_memory(cell->err);
}
