#include "engine/access/selector.h"

#include <math.h>

#include "engine/description/json_text.h"
#include "engine/description/parts.h"
#include "engine/model/names.h"
#include "support/text.h"

static axil_status refuse_name(const ax_field *field, const char *kind, const char *name,
                               const char *nearest)
{
    if (!nearest)
        return ax_refuse(field, "there is no %s \"%s\", nor any other", kind, name);
    return ax_refuse(field, "there is no %s \"%s\"; the nearest is \"%s\"", kind, name, nearest);
}

static axil_status read_index(const ax_field *field, void *index)
{
    return ax_read_count(field, 0, index);
}

static axil_status read_cells(const ax_field *field, const ax_population *population,
                              ax_selector *out)
{
    out->n_cells = population->count;
    if (!field->is_given)
        return AXIL_OK;
    ax_collection kind = ax_is(field, json_type_array) ? AX_ELEMENTS : AX_ONE_OR_MORE;
    AX_TRY(AX_READ_ITEMS(field, kind, read_index, out->cells, out->n_cells));
    for (int32_t i = 0; i < out->n_cells; i++) {
        if (out->cells[i] >= population->count)
            return ax_refuse(field, "there is no cell %d; \"%s\" has %d, counted from 0",
                             out->cells[i], population->name, population->count);
    }
    return AXIL_OK;
}

static axil_status read_copies(const axil_model *model, const ax_field *root, ax_selector *out)
{
    ax_field field = ax_member(root, "copy");
    out->n_copies = model->n_copies;
    if (!field.is_given)
        return AXIL_OK;
    if (!model->ensemble)
        return ax_refuse(&field, "the model has no ensemble");
    if (ax_member(root, "mechanism").is_given)
        return ax_refuse(&field, "all copies share a GLOBAL");
    ax_collection kind = ax_is(&field, json_type_array) ? AX_ELEMENTS : AX_ONE_OR_MORE;
    AX_TRY(AX_READ_ITEMS(&field, kind, read_index, out->copies, out->n_copies));
    bool *is_listed = AX_NEW(&out->arena, bool, model->n_copies);
    if (!is_listed)
        return ax_out_of_memory(field.reader->err);
    for (int32_t k = 0; k < out->n_copies; k++) {
        int32_t copy = out->copies[k];
        if (copy >= model->n_copies)
            return ax_refuse(&field, "there is no copy %d; the ensemble has %d, counted from 0",
                             copy, model->n_copies);
        if (is_listed[copy])
            return ax_refuse(&field, "%d is listed twice", copy);
        is_listed[copy] = true;
    }
    return AXIL_OK;
}

static axil_status read_place(const ax_field *root, ax_selector *out)
{
    AX_TRY(ax_check_not_both(root, "at", "on"));
    AX_TRY(ax_check_not_both(root, "at", "of"));
    AX_TRY(ax_check_not_both(root, "on", "of"));
    ax_field at = ax_member(root, "at"), on = ax_member(root, "on"), of = ax_member(root, "of"),
             site = ax_member(root, "site");
    if (site.is_given && !of.is_given)
        return ax_refuse(&site, "counts the sites of a label, but there is no \"of\"");
    AX_TRY(ax_optional_count(root, "site", 0, &out->site));
    if (at.is_given)
        return ax_read_site_spec(&at, &out->at);
    if (on.is_given)
        return ax_read_region_spec(&on, &out->on);
    return of.is_given ? ax_read_string(&of, &out->of) : AXIL_OK;
}

static axil_status read_in_cells(const axil_model *model, const ax_field *root, ax_selector *out)
{
    ax_field population = ax_member(root, "population"), cell = ax_member(root, "cell");
    if (!population.is_given)
        return ax_refuse(root, "needs a \"population\", a \"projection\" or a \"mechanism\"");
    const char *name = NULL;
    AX_TRY(ax_read_string(&population, &name));
    ax_names names = AX_NAMES(model->populations, model->n_populations);
    out->population = ax_names_find(names, name);
    if (out->population < 0)
        return refuse_name(&population, "population", name, ax_names_nearest(names, name));
    AX_TRY(read_cells(&cell, &model->populations[out->population], out));
    return read_place(root, out);
}

static axil_status check_alone(const ax_field *root, const char *key)
{
    static const char *const of_cells[] = {"population", "cell", "at", "on", "of", "site"};
    for (int i = 0; i < AX_COUNT_OF(of_cells); i++)
        AX_TRY(ax_check_not_both(root, key, of_cells[i]));
    return ax_check_not_both(root, "projection", "mechanism");
}

static axil_status read_connection(const ax_field *field, void *index)
{
    double number = 0;
    AX_TRY(ax_read_number(field, AX_NOT_NEGATIVE, &number));
    if (number != floor(number) || number > 0x1p53)
        return ax_expected(field, "a whole number from 0 to 2^53");
    *(int64_t *)index = (int64_t)number;
    return AXIL_OK;
}

static axil_status read_connections(const ax_field *root, ax_selector *out)
{
    ax_field field = ax_member(root, "connection");
    out->has_connections = field.is_given;
    if (!field.is_given)
        return AXIL_OK;
    if (!ax_member(root, "projection").is_given)
        return ax_refuse(&field, "counts those of a projection, but there is no \"projection\"");
    ax_collection kind = ax_is(&field, json_type_array) ? AX_ELEMENTS : AX_ONE_OR_MORE;
    return AX_READ_ITEMS(&field, kind, read_connection, out->connections, out->n_connections);
}

static axil_status read_projection(const axil_model *model, const ax_field *field, ax_selector *out)
{
    out->kind = AX_SELECTS_PROJECTION;
    AX_TRY(check_alone(field->parent, field->key));
    AX_TRY(ax_read_count(field, 0, &out->projection));
    if (out->projection < model->n_projections)
        return AXIL_OK;
    return ax_refuse(field, "there is no projection %d; the model has %d, counted from 0",
                     out->projection, model->n_projections);
}

static axil_status read_mechanism(const ax_catalogue *catalogue, const ax_field *field,
                                  ax_selector *out)
{
    out->kind = AX_SELECTS_GLOBAL;
    AX_TRY(check_alone(field->parent, field->key));
    const char *name = NULL;
    AX_TRY(ax_read_string(field, &name));
    out->mechanism = ax_catalogue_find(catalogue, name);
    if (out->mechanism)
        return AXIL_OK;
    ax_nearest nearest = {.word = name};
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++) {
        if (ax_is_nameable(catalogue->mechanisms[id]))
            ax_nearest_offer(&nearest, catalogue->mechanisms[id]->name);
    }
    return refuse_name(field, "mechanism", name, nearest.best);
}

static axil_status read_root(const axil_model *model, const ax_field *root, ax_selector *out)
{
    AX_TRY(AX_CHECK_KEYS(root, "population", "cell", "at", "on", "of", "site", "projection",
                         "connection", "mechanism", "variable", "copy"));
    AX_TRY(read_copies(model, root, out));
    AX_TRY(read_connections(root, out));
    ax_field variable = ax_member(root, "variable"), projection = ax_member(root, "projection"),
             mechanism = ax_member(root, "mechanism");
    if (variable.is_given)
        AX_TRY(ax_read_string(&variable, &out->variable));
    if (projection.is_given)
        return read_projection(model, &projection, out);
    if (mechanism.is_given)
        return read_mechanism(&model->catalogue, &mechanism, out);
    return read_in_cells(model, root, out);
}

axil_status ax_read_selector(const axil_model *model, const char *json, ax_selector *out,
                             axil_error **err)
{
    *out = (ax_selector){.site = -1};
    ax_reader reader = {.arena = &out->arena, .origin = "selector", .err = err};
    ax_field root = {.reader = &reader, .is_given = true};
    axil_status status = ax_json_parse(json, reader.origin, &root.json, err);
    if (status == AXIL_OK)
        status = read_root(model, &root, out);
    json_object_put(root.json);
    return status;
}

axil_status ax_find_selected_label(const ax_selector *selector, const ax_cell_type *type,
                                   const ax_label **out, axil_error **err)
{
    ax_names names = AX_NAMES(type->naming->labels, type->naming->n_labels);
    int32_t found = ax_names_find(names, selector->of);
    if (found < 0 && names.count == 0)
        return ax_refuse_selector(err, "of: cell type \"%s\" has no label \"%s\", nor any other",
                                  type->name, selector->of);
    if (found < 0)
        return ax_refuse_selector(err,
                                  "of: cell type \"%s\" has no label \"%s\"; the nearest is \"%s\"",
                                  type->name, selector->of, ax_names_nearest(names, selector->of));
    *out = &type->naming->labels[found];
    if (!(*out)->mechanism)
        return ax_refuse_selector(err, "of: \"%s\" is a detector; expected a point process",
                                  selector->of);
    if (selector->site >= (*out)->sites.count)
        return ax_refuse_selector(err, "site: there is no site %d; \"%s\" has %d, counted from 0",
                                  selector->site, selector->of, (*out)->sites.count);
    return AXIL_OK;
}
