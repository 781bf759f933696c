#include "engine/checkpoint/layout.h"

#include <stdlib.h>

#include "engine/model/names.h"
#include "engine/model/naming.h"
#include "support/digest.h"

const char *ax_name_of_field(const ax_catalogue *catalogue, int32_t field)
{
    return catalogue->ions[field / AX_FIELDS_PER_ION].value_names[field % AX_FIELDS_PER_ION];
}

static int32_t count_fields(const axil_model *model)
{
    return model->catalogue.n_ions * AX_FIELDS_PER_ION;
}

static uint64_t digest_tree(const ax_lowered_cell *cell)
{
    uint64_t digest = 0;
    for (int32_t node = 0; node < cell->n_nodes; node++)
        digest = ax_digest_word(digest, (uint32_t)cell->parent[node]);
    return digest;
}

static int32_t instance_at_site(const ax_instances *instances, const ax_label *label, int32_t site)
{
    return label->instance ? label->instance[site]
                           : label->sites.target[site] - instances->first_target;
}

static void save_mechanism(const ax_mechanism *mechanism, ax_output *out)
{
    ax_begin_record(out, AX_MECHANISM_SECTION);
    ax_put_text(out, ax_unique_name(mechanism));
    ax_put_int(out, mechanism->n_connection_values);
    ax_put_flag(out, mechanism->sends_to_itself);
    ax_put_int(out, mechanism->n_states + mechanism->n_outputs);
    ax_put_int(out, mechanism->n_states);
    for (int32_t k = 0; k < mechanism->n_states + mechanism->n_outputs; k++)
        ax_put_text(out, mechanism->columns[k].name);
}

static void save_block(const ax_cell_naming *naming, const ax_instances *instances, ax_output *out)
{
    ax_put_text(out, ax_unique_name(instances->mechanism));
    ax_put_int(out, instances->first_target);
    ax_put_int(out, instances->count);
    for (int32_t i = 0; i < instances->count; i++)
        ax_put_int(out, instances->node[i]);
    for (const ax_label *label = naming->labels; label < naming->labels + naming->n_labels;
         label++) {
        if (label->mechanism != instances->mechanism)
            continue;
        ax_put_text(out, label->name);
        for (int32_t site = 0; site < label->sites.count; site++)
            ax_put_int(out, instance_at_site(instances, label, site));
    }
}

static void save_type(const axil_model *model, const ax_cell_type *type, ax_output *out)
{
    const ax_lowered_cell *cell = &type->lowered;
    int32_t n_fields = 0, n_blocks = 0;
    for (int32_t f = 0; f < count_fields(model); f++)
        n_fields += ax_is_saved_field(cell, f);
    for (int32_t m = 0; m < cell->n_mechanisms; m++)
        n_blocks += ax_is_saved_mechanism(cell->mechanisms[m].mechanism);
    ax_begin_record(out, AX_TYPE_SECTION);
    ax_put_text(out, type->name);
    ax_put_int(out, cell->n_nodes);
    ax_put_word(out, digest_tree(cell));
    ax_put_int(out, n_fields);
    for (int32_t f = 0; f < count_fields(model); f++)
        if (ax_is_saved_field(cell, f))
            ax_put_text(out, ax_name_of_field(&model->catalogue, f));
    ax_put_int(out, cell->n_detectors);
    for (int32_t i = 0; i < cell->n_detectors; i++)
        ax_put_text(out, model->detector_labels[type->detector_label[i]]);
    ax_put_int(out, n_blocks);
    for (int32_t m = 0; m < cell->n_mechanisms; m++)
        if (ax_is_saved_mechanism(cell->mechanisms[m].mechanism))
            save_block(type->naming, &cell->mechanisms[m], out);
}

void ax_save_layout(const axil_model *model, ax_output *out)
{
    for (int32_t id = 0; id < model->catalogue.n_mechanisms; id++) {
        const ax_mechanism *mechanism = model->used_mechanisms[id];
        if (mechanism && ax_is_saved_mechanism(mechanism))
            save_mechanism(mechanism, out);
    }
    bool *is_simulated = calloc((size_t)model->n_cell_types + 1, sizeof *is_simulated);
    if (!is_simulated) {
        ax_note_lack_of_memory(out);
        return;
    }
    for (int32_t p = 0; p < model->n_populations; p++) {
        const ax_population *population = &model->populations[p];
        for (int32_t k = 0; k < AX_MIN(population->n_cell_types, population->count); k++)
            is_simulated[population->cell_types[k]] = true;
    }
    for (int32_t type = 0; type < model->n_cell_types; type++)
        if (is_simulated[type])
            save_type(model, &model->cell_types[type], out);
    free(is_simulated);
}

const ax_mechanism *ax_require_mechanism(const axil_model *model, const char *name, ax_cursor *from)
{
    for (int32_t id = 0; !from->is_spoilt && id < model->catalogue.n_mechanisms; id++)
        if (strcmp(ax_unique_name(model->catalogue.mechanisms[id]), name) == 0)
            return model->catalogue.mechanisms[id];
    ax_require(from, false);
    return NULL;
}

int32_t ax_require_field(const axil_model *model, const char *name, ax_cursor *from)
{
    for (int32_t f = 0; f < count_fields(model); f++)
        if (f % AX_FIELDS_PER_ION != AX_SLOPE &&
            strcmp(ax_name_of_field(&model->catalogue, f), name) == 0)
            return f;
    ax_require(from, false);
    return 0;
}

/* NULL for lack of memory. */
static int32_t *new_map(ax_resume *resume, int32_t count)
{
    int32_t *map = AX_NEW(&resume->arena, int32_t, count);
    for (int32_t i = 0; map && i < count; i++)
        map[i] = AX_UNMATCHED;
    return map;
}

/* The search begins where the same release would have it. */
static void match_column(const ax_mechanism *mechanism, const char *name, int32_t saved,
                         int32_t *column)
{
    int32_t count = mechanism->n_states + mechanism->n_outputs;
    for (int32_t i = 0; i < count; i++) {
        int32_t k = (saved % count + i) % count;
        if (column[k] == AX_UNMATCHED && strcmp(mechanism->columns[k].name, name) == 0) {
            column[k] = saved;
            return;
        }
    }
}

static axil_status read_mechanism(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    const ax_mechanism *ours = ax_require_mechanism(resume->sim->model, ax_take_text(from), from);
    if (!ours)
        return AXIL_OK;
    ax_take_int(from, ours->n_connection_values, ours->n_connection_values);
    ax_require(from, ax_take_flag(from) == ours->sends_to_itself);
    ax_saved_mechanism *saved = &resume->mechanisms[ours->id];
    saved->is_saved = true;
    saved->n_columns = ax_take_count(from);
    saved->n_states = ax_take_int(from, 0, saved->n_columns);
    saved->column = new_map(resume, ours->n_states + ours->n_outputs);
    if (!saved->column)
        return ax_out_of_memory(resume->err);
    for (int32_t k = 0; k < saved->n_columns; k++)
        match_column(ours, ax_take_text(from), k, saved->column);
    return AXIL_OK;
}

static void match_site(ax_saved_block *block, const char *label, int32_t saved, int32_t ours)
{
    int32_t other = block->saved_instance[ours];
    if (other != AX_UNMATCHED && other != saved)
        block->regrouped[saved] = block->regrouped[other] = label;
    if (block->our_instance[saved] != AX_UNMATCHED && block->our_instance[saved] != ours)
        block->regrouped[saved] = label;
    block->saved_instance[ours] = saved;
    block->our_instance[saved] = ours;
}

/* Point processes are known by label and site. */
static void match_points(const ax_cell_type *type, ax_saved_block *block, ax_cursor *from)
{
    const ax_instances *ours = &type->lowered.mechanisms[block->ours];
    const ax_cell_naming *naming = type->naming;
    for (const ax_label *label = naming->labels; label < naming->labels + naming->n_labels;
         label++) {
        if (label->mechanism != block->mechanism)
            continue;
        ax_require(from, strcmp(ax_take_text(from), label->name) == 0);
        for (int32_t site = 0; site < label->sites.count; site++)
            match_site(block, label->name, ax_take_int(from, 0, block->count - 1),
                       instance_at_site(ours, label, site));
    }
    for (int32_t i = 0; i < ours->count && ax_require(from, block->saved_instance[i] >= 0); i++)
        if (block->our_instance[block->saved_instance[i]] != i)
            block->our_instance[block->saved_instance[i]] = AX_UNMATCHED;
}

/* A leak has instances only where something reads it. Other densities always have the same. */
static void match_densities(const ax_instances *ours, ax_saved_block *block, ax_cursor nodes,
                            ax_cursor *from)
{
    bool is_leak = block->mechanism->is_leak;
    ax_require(from, is_leak || block->count == ours->count);
    for (int32_t i = 0; i < block->count && !from->is_spoilt; i++) {
        int32_t node = ax_take_int(&nodes, 0, INT32_MAX);
        int32_t found = is_leak ? ax_find_instance(ours, node) : i;
        if (found >= 0 && ax_require(from, ours->node[found] == node))
            match_site(block, NULL, i, found);
    }
}

/* An instance's place among its mechanism's keys its random streams. */
static axil_status check_streams(const ax_resume *resume, const ax_cell_type *type,
                                 const ax_saved_block *block)
{
    const ax_mechanism *mechanism = block->mechanism;
    for (int32_t p = 0; p < mechanism->n_parameters; p++)
        for (int32_t i = 0; mechanism->parameters[p].role == AX_INSTANCE_NUMBER && i < block->count;
             i++)
            if (block->our_instance[i] != i)
                return ax_fail(resume->err, AXIL_E_INPUT,
                               "is a checkpoint of another model: cells.%s.place lists its labels "
                               "of %s in another order, which gives them other random numbers; "
                               "expected the same order",
                               type->name, mechanism->name);
    return AXIL_OK;
}

static axil_status read_block(ax_resume *resume, const ax_cell_type *type, ax_cursor *from,
                              ax_saved_block *block)
{
    block->mechanism = ax_require_mechanism(resume->sim->model, ax_take_text(from), from);
    block->first_target = ax_take_int(from, -1, INT32_MAX);
    block->count = ax_take_count(from);
    ax_cursor nodes = *from;
    ax_take_bytes(from, block->count * (int64_t)sizeof(int32_t));
    if (!block->mechanism ||
        !ax_require(from, block->count > 0 && resume->mechanisms[block->mechanism->id].is_saved))
        return AXIL_OK;
    block->ours = ax_find_instances(&type->lowered, block->mechanism->id);
    if (block->ours == AX_UNMATCHED) {
        ax_require(from, block->mechanism->is_leak && block->first_target < 0);
        return AXIL_OK;
    }
    const ax_instances *ours = &type->lowered.mechanisms[block->ours];
    ax_require(from, (block->first_target < 0) == (ours->first_target < 0));
    block->saved_instance = new_map(resume, ours->count);
    block->our_instance = new_map(resume, block->count);
    block->regrouped = AX_NEW(&resume->arena, const char *, block->count);
    if (!block->saved_instance || !block->our_instance || !block->regrouped)
        return ax_out_of_memory(resume->err);
    if (block->mechanism->is_point)
        match_points(type, block, from);
    else
        match_densities(ours, block, nodes, from);
    ax_require(from, block->mechanism->is_linear || block->mechanism->is_leak ||
                         block->count == ours->count);
    return from->is_spoilt ? AXIL_OK : check_streams(resume, type, block);
}

static bool has_every_block(const ax_lowered_cell *cell, const ax_saved_type *saved)
{
    for (int32_t m = 0; m < cell->n_mechanisms; m++) {
        const ax_mechanism *mechanism = cell->mechanisms[m].mechanism;
        bool is_missing = !mechanism->is_leak && ax_is_saved_mechanism(mechanism);
        for (int32_t b = 0; is_missing && b < saved->n_blocks; b++)
            is_missing = saved->blocks[b].ours != m;
        if (is_missing)
            return false;
    }
    return true;
}

static axil_status read_blocks(ax_resume *resume, const ax_cell_type *type, ax_cursor *from,
                               ax_saved_type *saved)
{
    const axil_model *model = resume->sim->model;
    saved->n_blocks = ax_take_int(from, 0, model->catalogue.n_mechanisms);
    saved->blocks = AX_NEW(&resume->arena, ax_saved_block, saved->n_blocks);
    if (!saved->blocks)
        return ax_out_of_memory(resume->err);
    for (int32_t b = 0; b < saved->n_blocks && !from->is_spoilt; b++)
        AX_TRY(read_block(resume, type, from, &saved->blocks[b]));
    ax_require(from, has_every_block(&type->lowered, saved));
    return AXIL_OK;
}

static int32_t take_detector(const axil_model *model, const ax_cell_type *type, int32_t likely,
                             ax_cursor *from)
{
    const char *label = ax_take_text(from);
    int32_t count = type->lowered.n_detectors;
    for (int32_t i = 0; !from->is_spoilt && i < count; i++) {
        int32_t k = (likely + i) % count;
        if (strcmp(model->detector_labels[type->detector_label[k]], label) == 0)
            return k;
    }
    ax_require(from, false);
    return 0;
}

/* The context has the model's types, sorted by name. */
static axil_status read_type(ax_resume *resume, ax_cursor *from, void *context)
{
    const axil_model *model = resume->sim->model;
    const ax_named_index *by_name = context;
    int32_t found = ax_names_find(AX_NAMES(by_name, model->n_cell_types), ax_take_text(from));
    if (!ax_require(from, found >= 0))
        return AXIL_OK;
    const ax_cell_type *type = &model->cell_types[by_name[found].index];
    const ax_lowered_cell *cell = &type->lowered;
    ax_saved_type *saved = &resume->types[by_name[found].index];
    saved->is_saved = true;
    ax_take_int(from, cell->n_nodes, cell->n_nodes);
    ax_require(from, ax_take_word(from) == digest_tree(cell));
    saved->n_fields = ax_take_int(from, 0, count_fields(model));
    saved->field = new_map(resume, saved->n_fields);
    saved->detector = new_map(resume, cell->n_detectors);
    if (!saved->field || !saved->detector)
        return ax_out_of_memory(resume->err);
    for (int32_t i = 0; i < saved->n_fields; i++)
        saved->field[i] = ax_require_field(model, ax_take_text(from), from);
    ax_take_int(from, cell->n_detectors, cell->n_detectors);
    for (int32_t i = 0; i < cell->n_detectors; i++)
        saved->detector[i] = take_detector(model, type, i, from);
    return read_blocks(resume, type, from, saved);
}

axil_status ax_read_layout(ax_resume *resume)
{
    const axil_model *model = resume->sim->model;
    resume->mechanisms = AX_NEW(&resume->arena, ax_saved_mechanism, model->catalogue.n_mechanisms);
    resume->types = AX_NEW(&resume->arena, ax_saved_type, model->n_cell_types);
    ax_named_index *by_name = AX_NEW(&resume->arena, ax_named_index, model->n_cell_types);
    if (!resume->mechanisms || !resume->types || !by_name)
        return ax_out_of_memory(resume->err);
    for (int32_t i = 0; i < model->n_cell_types; i++)
        by_name[i] = (ax_named_index){model->cell_types[i].name, i};
    qsort(by_name, (size_t)model->n_cell_types, sizeof *by_name, ax_compare_names);
    AX_TRY(ax_read_records(resume, AX_MECHANISM_SECTION, read_mechanism, NULL));
    return ax_read_records(resume, AX_TYPE_SECTION, read_type, by_name);
}

axil_status ax_refuse_regrouping(const ax_resume *resume, ax_cell_ref cell, const char *label,
                                 const char *what)
{
    return ax_fail(resume->err, AXIL_E_INPUT,
                   "synapses of \"%s\" in cell %d of \"%s\" are merged in another way than they "
                   "were, since a recorded one stays apart, and %s cannot be carried over; record "
                   "the same synapses as before, or set run.merge_synapses to false from the start",
                   label, cell.index, resume->sim->model->populations[cell.population].name, what);
}
