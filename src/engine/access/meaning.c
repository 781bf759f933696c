#include "engine/access/meaning.h"

#include <stdio.h>
#include <string.h>

#include "engine/model/names.h"
#include "support/text.h"

enum { NAME_BYTES = 128 };

static const struct {
    const char *name;
    ax_meaning_kind kind;
    int32_t end, axis;
} plain_names[] = {
    {"v", AX_MEANS_VOLTAGE, 0, 0},         {"cm", AX_MEANS_CM, 0, 0},
    {"diam", AX_MEANS_DIAMETER, 0, 0},     {"area", AX_MEANS_AREA, 0, 0},
    {"x0", AX_MEANS_COORDINATE, 0, 0},     {"x1", AX_MEANS_COORDINATE, 1, 0},
    {"y0", AX_MEANS_COORDINATE, 0, 1},     {"y1", AX_MEANS_COORDINATE, 1, 1},
    {"z0", AX_MEANS_COORDINATE, 0, 2},     {"z1", AX_MEANS_COORDINATE, 1, 2},
    {"distance", AX_MEANS_DISTANCE, 0, 0},
};

static int32_t find_parameter(const ax_parameter *parameters, int32_t count, const char *name)
{
    for (int32_t i = 0; i < count; i++) {
        const ax_parameter *parameter = &parameters[i];
        if (parameter->role == AX_GIVEN &&
            (strcmp(parameter->name, name) == 0 ||
             (parameter->alias && strcmp(parameter->alias, name) == 0)))
            return i;
    }
    return -1;
}

static bool find_member(const ax_mechanism *mechanism, const char *name, ax_meaning *out)
{
    int32_t variable = ax_names_scan(AX_NAMES(mechanism->variables, mechanism->n_variables), name);
    *out = (ax_meaning){
        .kind = AX_MEANS_MEMBER,
        .mechanism = mechanism,
        .variable = variable >= 0 ? &mechanism->variables[variable] : NULL,
        .parameter = find_parameter(mechanism->parameters, mechanism->n_parameters, name),
        .global = find_parameter(mechanism->globals, mechanism->n_globals, name),
    };
    return out->variable || out->parameter >= 0 || out->global >= 0;
}

/* The nearest of names that are put together as they are offered. */
typedef struct suggestion {
    ax_nearest nearest;
    char name[NAME_BYTES];
} suggestion;

static void offer(suggestion *best, const char *prefix, const char *member)
{
    char name[NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s%s%s", prefix, prefix[0] ? "." : "", member);
    ax_nearest nearest = best->nearest;
    ax_nearest_offer(&nearest, name);
    if (nearest.best == name) {
        memcpy(best->name, name, strlen(name) + 1);
        best->nearest.best = best->name;
        best->nearest.distance = nearest.distance;
    }
}

static void offer_members(suggestion *best, const char *prefix, const ax_mechanism *mechanism)
{
    for (int32_t i = 0; i < mechanism->n_variables; i++)
        offer(best, prefix, mechanism->variables[i].name);
    for (int32_t i = 0; i < mechanism->n_parameters; i++)
        if (mechanism->parameters[i].role == AX_GIVEN)
            offer(best, prefix, mechanism->parameters[i].name);
    for (int32_t i = 0; i < mechanism->n_globals; i++)
        offer(best, prefix, mechanism->globals[i].name);
}

axil_status ax_mean_in_mechanism(const ax_mechanism *mechanism, const char *name, ax_meaning *out,
                                 axil_error **err)
{
    if (name && find_member(mechanism, name, out))
        return AXIL_OK;
    suggestion best = {.nearest.word = name ? name : ""};
    offer_members(&best, "", mechanism);
    if (!best.nearest.best)
        return ax_refuse_selector(err, "variable: %s has no variables", mechanism->name);
    if (!name)
        return ax_refuse_selector(err, "variable: is missing; expected one of %s, such as \"%s\"",
                                  mechanism->name, best.name);
    return ax_refuse_selector(err, "variable: there is no \"%s\" in %s; the nearest is \"%s\"",
                              name, mechanism->name, best.name);
}

static const ax_mechanism *variant_in(const ax_catalogue *catalogue, const ax_cell_type *type,
                                      const ax_mechanism *mechanism)
{
    for (int32_t i = 0; i < type->naming->n_mechanisms; i++) {
        const ax_mechanism *own = catalogue->mechanisms[type->naming->mechanisms[i]];
        if (strcmp(own->name, mechanism->name) == 0)
            return own;
    }
    return mechanism;
}

static bool find_in_segment(const ax_catalogue *catalogue, const ax_cell_type *type,
                            const char *name, ax_meaning *out)
{
    int32_t plain = ax_names_scan(AX_NAMES(plain_names, AX_COUNT_OF(plain_names)), name);
    if (plain >= 0) {
        *out = (ax_meaning){.kind = plain_names[plain].kind,
                            .end = plain_names[plain].end,
                            .axis = plain_names[plain].axis};
        return true;
    }
    for (int32_t ion = 0; ion < catalogue->n_ions; ion++) {
        int32_t value = ax_names_scan(AX_NAMES(catalogue->ions[ion].value_names, AX_SLOPE), name);
        *out = (ax_meaning){.kind = AX_MEANS_FIELD, .field = ion * AX_FIELDS_PER_ION + value};
        if (value >= 0)
            return true;
    }
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++) {
        const ax_mechanism *mechanism = catalogue->mechanisms[id];
        size_t length = strlen(mechanism->name);
        if (!mechanism->is_point && ax_is_nameable(mechanism) &&
            strncmp(name, mechanism->name, length) == 0 && name[length] == '.')
            return find_member(variant_in(catalogue, type, mechanism), name + length + 1, out);
    }
    return false;
}

axil_status ax_mean_in_segment(const ax_catalogue *catalogue, const ax_cell_type *type,
                               const char *name, ax_meaning *out, axil_error **err)
{
    if (find_in_segment(catalogue, type, name, out))
        return AXIL_OK;
    if (strcmp(name, "i_membrane") == 0)
        return ax_refuse_selector(err,
                                  "variable: \"i_membrane\" is worked out only for samples, so "
                                  "it exists only in records and monitors");
    if (strcmp(name, "Ra") == 0)
        return ax_refuse_selector(err,
                                  "variable: \"Ra\" can be neither read nor set once a model is "
                                  "loaded; paint it, or vary it in an ensemble");
    suggestion best = {.nearest.word = name};
    for (int32_t i = 0; i < type->naming->n_mechanisms; i++) {
        const ax_mechanism *mechanism = catalogue->mechanisms[type->naming->mechanisms[i]];
        if (!mechanism->is_point)
            offer_members(&best, mechanism->name, mechanism);
    }
    for (int i = 0; i < AX_COUNT_OF(plain_names); i++)
        offer(&best, "", plain_names[i].name);
    for (int32_t ion = 0; ion < catalogue->n_ions; ion++)
        for (int32_t value = 0; value < AX_SLOPE; value++)
            offer(&best, "", catalogue->ions[ion].value_names[value]);
    return ax_refuse_selector(
        err, "variable: there is no \"%s\" in cell type \"%s\"; the nearest is \"%s\"", name,
        type->name, best.name);
}
