/* The public call that exports a table, and its selectors. */
#include "engine/generators/export.h"
#include "engine/description/field.h"
#include "engine/description/json_text.h"
#include "engine/export/rows.h"
#include "engine/instruments/cell_list.h"
#include "engine/instruments/segments.h"
#include "engine/junctions/junctions.h"
#include "engine/model/names.h"
#include "engine/model/positions.h"

static axil_status read_index(const ax_field *field, const char *kind, int32_t count,
                              int32_t *index)
{
    AX_TRY(ax_read_count(field, 0, index));
    if (*index < count)
        return AXIL_OK;
    return ax_refuse(field, "there is no %s %d; the model has %d, counted from 0", kind, *index,
                     count);
}

static axil_status read_population(const axil_model *model, const ax_field *field,
                                   const ax_population **out)
{
    const char *name = NULL;
    AX_TRY(ax_read_string(field, &name));
    ax_names names = AX_NAMES(model->populations, model->n_populations);
    int32_t found = ax_names_find(names, name);
    if (found < 0 && names.count == 0)
        return ax_refuse(field, "there is no population \"%s\", nor any other", name);
    if (found < 0)
        return ax_refuse(field, "there is no population \"%s\"; the nearest is \"%s\"", name,
                         ax_names_nearest(names, name));
    *out = &model->populations[found];
    return AXIL_OK;
}

static axil_status read_until(const ax_export *out, const ax_field *field, double *until_ms)
{
    *until_ms = out->model->run.tstop_ms;
    return ax_optional_number(field->parent, "until", AX_NOT_NEGATIVE, until_ms);
}

static axil_status export_projection(ax_export *out, const ax_field *field)
{
    int32_t index = 0;
    AX_TRY(read_index(field, "projection", out->model->n_projections, &index));
    return ax_export_projection(out, &out->model->projections[index]);
}

static axil_status write_spike(void *out, double time_ms, int32_t cell, int32_t site,
                               axil_error **err)
{
    (void)site;
    (void)err;
    return AX_EXPORT_ROW(out, time_ms, cell);
}

static axil_status write_spike_at_site(void *out, double time_ms, int32_t cell, int32_t site,
                                       axil_error **err)
{
    (void)err;
    return AX_EXPORT_ROW(out, time_ms, cell, site);
}

static axil_status export_spikes(ax_export *out, const ax_field *field)
{
    const ax_population *population = NULL;
    double until_ms = 0;
    AX_TRY(read_population(out->model, field, &population));
    AX_TRY(read_until(out, field, &until_ms));
    int32_t index = (int32_t)(population - out->model->populations);
    return ax_visit_population_spikes(out->model, index, until_ms, write_spike, out, out->err);
}

static axil_status export_drive(ax_export *out, const ax_field *field)
{
    int32_t index = 0;
    double until_ms = 0;
    AX_TRY(read_index(field, "drive", out->model->n_drives, &index));
    AX_TRY(read_until(out, field, &until_ms));
    return ax_visit_drive_spikes(out->model, index, until_ms, write_spike_at_site, out, out->err);
}

static axil_status export_positions(ax_export *out, const ax_field *field)
{
    const ax_population *population = NULL;
    AX_TRY(read_population(out->model, field, &population));
    if (!population->positions)
        return ax_refuse(field, "the population \"%s\" has no \"positions\"", population->name);
    for (int32_t cell = 0; cell < population->count; cell++)
        AX_TRY(ax_export_row(out, population->positions->at[cell].um, 3));
    return AXIL_OK;
}

static axil_status export_segments(ax_export *out, const ax_field *field)
{
    const ax_population *population = NULL;
    AX_TRY(read_population(out->model, field, &population));
    if (population->n_cell_types == 0)
        return ax_refuse(field, "\"%s\" holds spike trains; expected simulated cells",
                         population->name);
    int32_t index = (int32_t)(population - out->model->populations);
    ax_cell_list cells = {.count = population->count, .n_populations = 1, .populations = &index};
    axil_status status = ax_check_coordinates(out->model, &cells, out->err);
    if (status != AXIL_OK) {
        ax_prefix_error(out->err, "%s: %s: ", field->reader->origin, field->key);
        return status;
    }
    for (int32_t cell = 0; cell < population->count; cell++) {
        ax_node_walk walk = {.model = out->model, .cell = {index, cell, 0}};
        const double *from = walk.at.from_um, *to = walk.at.to_um;
        while (ax_walk_on(&walk))
            if (!walk.at.is_end)
                AX_TRY(AX_EXPORT_ROW(out, cell, from[0], from[1], from[2], to[0], to[1], to[2],
                                     walk.at.diameter_um));
    }
    return AXIL_OK;
}

static axil_status export_junctions(ax_export *out, const ax_field *field)
{
    int32_t index = 0;
    AX_TRY(read_index(field, "set of junctions", out->model->n_junction_sets, &index));
    const ax_junction_set *set = &out->model->junction_sets[index];
    for (int64_t i = 0; i < set->count; i++) {
        ax_junction junction = set->junctions[i];
        AX_TRY(AX_EXPORT_ROW(out, junction.source, junction.cell, junction.conductance_uS));
    }
    return AXIL_OK;
}

static const struct {
    const char *key;
    bool has_times;
    axil_status (*write)(ax_export *out, const ax_field *field);
} tables[] = {{"projection", false, export_projection},
              {"spikes", true, export_spikes},
              {"drive", true, export_drive},
              {"positions", false, export_positions},
              {"segments", false, export_segments},
              {"junction", false, export_junctions}};

static axil_status export_selected(ax_export *out, const ax_field *root)
{
    AX_TRY(AX_CHECK_KEYS(root, "projection", "spikes", "drive", "positions", "segments", "junction",
                         "until"));
    for (int i = 0; i < AX_COUNT_OF(tables); i++) {
        ax_field field = ax_member(root, tables[i].key);
        if (!field.is_given)
            continue;
        for (int other = i + 1; other < AX_COUNT_OF(tables); other++)
            AX_TRY(ax_check_not_both(root, field.key, tables[other].key));
        if (!tables[i].has_times)
            AX_TRY(ax_check_not_both(root, field.key, "until"));
        AX_TRY(tables[i].write(out, &field));
        return ax_flush_export(out);
    }
    return ax_refuse(root, "needs one of \"projection\", \"spikes\", \"drive\", \"positions\", "
                           "\"segments\" and \"junction\"");
}

axil_status axil_model_export(const axil_model *model, const char *selector, axil_rows_fn take,
                              void *context, axil_error **err)
{
    if (!model || !selector)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, model ? "selector" : "model");
    if (!take)
        return ax_fail(err, AXIL_E_INPUT, "%s: take is NULL", __func__);
    ax_arena arena = {0};
    ax_reader reader = {.arena = &arena, .origin = "selector", .err = err};
    ax_field root = {.reader = &reader, .is_given = true};
    ax_export out = {.model = model, .take = take, .context = context, .err = err};
    out.buffer = AX_NEW(&arena, double, (int64_t)AX_EXPORT_BUFFER_ROWS *AX_EXPORT_MOST_COLUMNS);
    axil_status status = out.buffer ? ax_json_parse(selector, reader.origin, &root.json, err)
                                    : ax_out_of_memory(err);
    if (status == AXIL_OK)
        status = export_selected(&out, &root);
    json_object_put(root.json);
    ax_arena_release(&arena);
    return status;
}
