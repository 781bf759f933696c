#include "engine/instruments/cell_list.h"

#include <inttypes.h>

#include "backend/instruments.h"
#include "engine/description/csv.h"
#include "engine/instruments/segments.h"
#include "engine/model/layout.h"

/* In reconstructions, neurites often start this far outside the soma. */
static const double widest_gap_um = 20;

static axil_status add_population(const ax_compiler *compiler, const ax_cell_list_entry *entry,
                                  int32_t *populations, int32_t index)
{
    AX_TRY(ax_find_population(compiler, entry->populations[index], entry->where, entry->key,
                              &populations[index]));
    const ax_population *population = &compiler->model->populations[populations[index]];
    if (population->n_cell_types == 0)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.%s: \"%s\" holds spike trains; expected simulated cells", entry->where,
                       entry->key, population->name);
    for (int32_t i = 0; i < index; i++)
        if (populations[i] == populations[index])
            return ax_fail(compiler->err, AXIL_E_INPUT, "%s.%s: \"%s\" is listed twice",
                           entry->where, entry->key, population->name);
    if (entry->indices && entry->indices[entry->n_indices - 1] >= population->count)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.cell: there is no cell %d; \"%s\" has %d, counted from 0", entry->where,
                       entry->indices[entry->n_indices - 1], population->name, population->count);
    return AXIL_OK;
}

axil_status ax_compile_cell_list(const ax_compiler *compiler, const ax_cell_list_entry *entry,
                                 ax_cell_list *out)
{
    axil_model *model = compiler->model;
    int32_t *populations = AX_NEW(&model->arena, int32_t, entry->n_populations);
    *out = (ax_cell_list){.n_populations = entry->n_populations, .populations = populations};
    if (entry->indices)
        out->indices = AX_DUPLICATE(&model->arena, entry->indices, entry->n_indices);
    if (!populations || (entry->indices && !out->indices))
        return ax_out_of_memory(compiler->err);
    for (int32_t i = 0; i < entry->n_populations; i++) {
        AX_TRY(add_population(compiler, entry, populations, i));
        out->count += entry->indices ? entry->n_indices : model->populations[populations[i]].count;
    }
    return AXIL_OK;
}

ax_cell_ref ax_listed_cell(const axil_model *model, const ax_cell_list *list, int32_t place)
{
    const int32_t *population = list->populations;
    if (list->indices)
        return (ax_cell_ref){*population, list->indices[place], 0};
    for (; place >= model->populations[*population].count; population++)
        place -= model->populations[*population].count;
    return (ax_cell_ref){*population, place, 0};
}

int32_t ax_find_in_list(const axil_model *model, const ax_cell_list *list, ax_cell_ref cell)
{
    int32_t i = 0, first = 0;
    for (; i < list->n_populations && list->populations[i] != cell.population; i++)
        first += model->populations[list->populations[i]].count;
    if (i == list->n_populations)
        return -1;
    if (!list->indices)
        return first + cell.index;
    int32_t place = AX_FIRST_FROM_CELL(list->indices, list->count, cell.index);
    return place < list->count && list->indices[place] == cell.index ? place : -1;
}

static const ax_cell_type *type_at(const axil_model *model, const ax_cell_list *list, int32_t place)
{
    return ax_type_of_cell(model, ax_listed_cell(model, list, place));
}

double ax_count_listed_nodes(const axil_model *model, const ax_cell_list *list)
{
    double count = 0;
    for (int32_t place = 0; list->indices && place < list->count; place++)
        count += type_at(model, list, place)->lowered.n_nodes;
    for (int32_t i = 0; !list->indices && i < list->n_populations; i++) {
        const ax_population *population = &model->populations[list->populations[i]];
        for (int32_t k = 0; k < population->n_cell_types; k++)
            count += (double)ax_count_cells_of_entry(population, k) *
                     ax_type_of(model, population, k)->lowered.n_nodes;
    }
    return count;
}

/* A table must reach the last segment, or one made for other cells would pass for a sparse one. */
static int64_t length_of_rows(const ax_matrix_entry *entry)
{
    int64_t length = entry->row ? 0 : entry->count / entry->n_rows;
    for (int64_t i = 0; entry->row && i < entry->count; i++)
        length = AX_MAX(length, (int64_t)entry->segment[i] + 1);
    return length;
}

static axil_status scatter_table(const ax_compiler *compiler, const ax_matrix_entry *entry,
                                 int64_t row_length, double *numbers)
{
    for (int64_t i = 0; i < entry->count; i++) {
        double *number = &numbers[entry->row[i] * row_length + entry->segment[i]];
        if (*number != 0) {
            ax_set_error(compiler->err, "channel %d has a weight for segment %d already",
                         entry->row[i], entry->segment[i]);
            return ax_blame_row(entry->table, entry->lines, i, compiler->err);
        }
        *number = entry->numbers[i];
    }
    return AXIL_OK;
}

axil_status ax_compile_matrix(const ax_compiler *compiler, const ax_cell_list *list,
                              const ax_matrix_entry *entry, const char *where, const char *key,
                              ax_segment_matrix *out)
{
    axil_model *model = compiler->model;
    int64_t *first = AX_NEW(&model->arena, int64_t, (int64_t)list->count + 1);
    if (!first)
        return ax_out_of_memory(compiler->err);
    bool has_one_type = list->count > 1;
    for (int32_t i = 0; i < list->count; i++) {
        if (type_at(model, list, i)->subdivide > 1)
            return ax_fail(compiler->err, AXIL_E_INPUT,
                           "%s.%s: has a number for each segment, so it cannot go with a subdivide "
                           "of %d; give the sections more segments instead",
                           where, key, model->run.subdivide);
        first[i + 1] = first[i] + ax_count_segments_of(type_at(model, list, i));
        has_one_type &= type_at(model, list, i) == type_at(model, list, 0);
    }
    const int64_t length = length_of_rows(entry);
    const bool is_repeated = entry->may_repeat && has_one_type && length == first[1];
    if (length != first[list->count] && !is_repeated)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.%s: has numbers for %" PRId64 " segments, but the %s %" PRId64, where,
                       key, length, list->count == 1 ? "cell has" : "cells have together",
                       first[list->count]);
    double *numbers = entry->row ? AX_NEW(&model->arena, double, entry->n_rows *length)
                                 : AX_DUPLICATE(&model->arena, entry->numbers, entry->count);
    if (!numbers)
        return ax_out_of_memory(compiler->err);
    *out = (ax_segment_matrix){entry->n_rows, length, numbers, is_repeated ? NULL : first};
    axil_status status = entry->row ? scatter_table(compiler, entry, length, numbers) : AXIL_OK;
    if (status != AXIL_OK)
        ax_prefix_error(compiler->err, "%s.%s: ", where, key);
    return status;
}

static axil_status lay_out_type(const ax_cell_type *type, axil_error **err)
{
    if (type->naming->point)
        return ax_fail(err, AXIL_E_INPUT, "needs coordinates, which the point neuron \"%s\" lacks",
                       type->name);
    return ax_lay_out_sections(type->naming, err);
}

axil_status ax_check_coordinates(const axil_model *model, const ax_cell_list *list,
                                 axil_error **err)
{
    for (int32_t place = 0; place < list->count; place++)
        AX_TRY(lay_out_type(type_at(model, list, place), err));
    return AXIL_OK;
}

/* A cell's added sections are its last. A file's lie as they were traced. */
static axil_status check_gaps(const ax_compiler *compiler, const ax_cell_type *type)
{
    const ax_description *description = compiler->description;
    const ax_morphology_spec *spec =
        &description->cells[type - compiler->model->cell_types].morphology;
    const int32_t first_added = type->naming->n_sections - spec->n_sections;
    int32_t n_apart = 0, first_apart = 0;
    for (int32_t i = spec->n_sections - 1; i >= 0; i--) {
        if (spec->sections[i].points &&
            ax_gap_to_parent_um(type->naming, first_added + i) > widest_gap_um) {
            first_apart = i;
            n_apart++;
        }
    }
    if (n_apart == 0)
        return AXIL_OK;
    const ax_named_section *own = &type->naming->sections[first_added + first_apart];
    const ax_named_section *parent = &type->naming->sections[own->parent];
    return ax_warn(
        &compiler->model->warnings, compiler->err,
        "%s: %s.points: %s[%d] starts far from %s[%d](%g), where it hangs (%d section%s "
        "so). Electrodes and fields see it at its points, whereas NEURON's define_shape() "
        "would move it; move the points, or give a length and a diameter in their place",
        description->origin, spec->sections[first_apart].where, own->region, own->index,
        parent->region, parent->index, own->parent_x, n_apart, n_apart == 1 ? " does" : "s do");
}

axil_status ax_check_places(const ax_compiler *compiler, const ax_cell_list *list,
                            const char *where, const char *key, bool needs_positions)
{
    axil_model *model = compiler->model;
    /* Only a type's first use warns. */
    for (int32_t place = 0; place < list->count; place++) {
        const ax_cell_type *type = type_at(model, list, place);
        if (ax_is_laid_out(type->naming))
            continue;
        axil_status status = lay_out_type(type, compiler->err);
        if (status != AXIL_OK) {
            ax_prefix_error(compiler->err, "%s.%s: ", where, key);
            return status;
        }
        AX_TRY(check_gaps(compiler, type));
    }
    for (int32_t i = 0; needs_positions && i < list->n_populations; i++) {
        const ax_population *population = &model->populations[list->populations[i]];
        const int32_t count = list->indices ? list->count : population->count;
        if (count > 1 && !population->positions)
            AX_TRY(ax_warn(&model->warnings, compiler->err,
                           "%s: %s.%s: \"%s\" has no \"positions\", so these %d cells are not "
                           "moved apart: each lies at its type's own points",
                           compiler->description->origin, where, key, population->name, count));
    }
    return AXIL_OK;
}
