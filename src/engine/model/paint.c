/* Applies `paint` entries to sections, later values over earlier. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "engine/model/draft.h"
#include "support/text.h"

static const double default_cm_uF_per_cm2 = 1, default_Ra_ohm_cm = 35.4;

static ax_draft_value painted_value(const ax_setting *setting)
{
    return (ax_draft_value){.number = setting->kind == AX_SET_TO_NUMBER ? setting->value : 0,
                            .setting = setting};
}

/* Lists have a number for each segment as it was before run.subdivide. */
static int32_t count_listed_segments(const ax_draft *cell, int32_t section)
{
    return cell->sections[section].n_segments / cell->type->subdivide;
}

/* Comes before the setting is given to any section. */
static axil_status admit_setting(ax_draft *cell, const ax_setting *setting, ax_selection on)
{
    cell->has_varying_values |=
        setting->kind == AX_SET_TO_FORMULA || setting->kind == AX_SET_TO_EACH;
    if (setting->kind != AX_SET_TO_EACH)
        return AXIL_OK;
    int32_t n_segments = 0;
    for (int32_t i = 0; i < on.count; i++)
        n_segments += count_listed_segments(cell, on.sections[i]);
    if (setting->count == n_segments)
        return AXIL_OK;
    return ax_fail(cell->err, AXIL_E_INPUT,
                   "%s: has %d numbers; expected %d, one for each segment of the region",
                   setting->each->where, setting->count, n_segments);
}

/* The value of the section that comes after so many of the region's segments. */
static ax_draft_value share_of(ax_draft_value given, int32_t n_before)
{
    if (ax_is_each(given))
        given.each = given.setting->each->numbers + n_before;
    return given;
}

static axil_status paint_values(ax_draft *cell, const ax_mechanism *mechanism,
                                const ax_draft_value *given, ax_selection on)
{
    ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    if (on.count > 0 && !use->painted) {
        use->painted = AX_NEW(&cell->scratch, ax_draft_value *, cell->n_sections);
        if (!use->painted)
            return ax_out_of_memory(cell->err);
    }
    for (int32_t i = 0, n_before = 0; i < on.count; i++) {
        ax_draft_value **values = &use->painted[on.sections[i]];
        if (!*values)
            *values = ax_default_values(mechanism, &cell->scratch);
        if (!*values)
            return ax_out_of_memory(cell->err);
        for (int32_t p = 0; p < ax_count_values(mechanism); p++) {
            if (given[p].setting)
                (*values)[p] = share_of(given[p], n_before);
        }
        n_before += count_listed_segments(cell, on.sections[i]);
    }
    return AXIL_OK;
}

static axil_status paint_insert(ax_draft *cell, const char *where, const ax_mechanism_spec *insert,
                                ax_selection on)
{
    const ax_mechanism *mechanism = NULL;
    AX_TRY(ax_find_mechanism(cell->catalogue, cell->spec, insert->mechanism, false,
                             (ax_key_path){where, "insert"}, &mechanism, cell->err));
    char key[128];
    (void)snprintf(key, sizeof key, "insert.%s", mechanism->name);
    ax_draft_value *given = ax_default_values(mechanism, &cell->scratch);
    if (!given)
        return ax_out_of_memory(cell->err);
    AX_TRY(ax_read_parameters(mechanism, insert->parameters, (ax_key_path){where, key}, given,
                              cell->err));
    for (int32_t i = 0; i < insert->parameters.count; i++)
        AX_TRY(admit_setting(cell, &insert->parameters.items[i], on));
    return paint_values(cell, mechanism, given, on);
}

/* Whether a name reads eX, Xi or Xo for some ion X, known or not. */
static bool has_ion_value_form(const char *name)
{
    size_t length = strlen(name);
    return length > 1 && (name[0] == 'e' || name[length - 1] == 'i' || name[length - 1] == 'o');
}

static axil_status report_unknown_ion(ax_draft *cell, const char *where, const char *name)
{
    ax_nearest nearest = {.word = name};
    for (int32_t ion = 0; ion < cell->catalogue->n_ions; ion++) {
        for (ax_ion_value value = 0; value < AX_SLOPE; value++)
            ax_nearest_offer(&nearest, cell->catalogue->ions[ion].value_names[value]);
    }
    if (!has_ion_value_form(name))
        return ax_unknown_name(cell->err, where, "ions", "ion value", name, nearest.best);
    return ax_warn(cell->warnings, cell->err,
                   "%s: %s.ions.%s: has no effect, as no mechanism uses that ion; the nearest "
                   "known value is \"%s\"",
                   cell->origin, where, name, nearest.best);
}

static axil_status paint_ion_value(ax_draft *cell, const char *where, const ax_setting *setting,
                                   int32_t ion, ax_ion_value value, ax_selection on)
{
    AX_TRY(admit_setting(cell, setting, on));
    ax_draft_value given = painted_value(setting);
    if (ax_is_concentration(value) && given.number < 0)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.ions.%s: the concentration is %g mM; expected zero or more", where,
                       setting->name, given.number);
    ax_draft_value **painted = &cell->ions[ion].painted[value];
    if (!*painted)
        *painted = AX_NEW(&cell->scratch, ax_draft_value, cell->n_sections);
    if (!*painted)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0, n_before = 0; i < on.count; i++) {
        (*painted)[on.sections[i]] = share_of(given, n_before);
        n_before += count_listed_segments(cell, on.sections[i]);
    }
    return AXIL_OK;
}

static axil_status paint_ion(ax_draft *cell, const char *where, const ax_setting *setting,
                             ax_selection on)
{
    for (int32_t ion = 0; ion < cell->catalogue->n_ions; ion++) {
        const char *const *names = cell->catalogue->ions[ion].value_names;
        int32_t value = ax_names_scan(AX_NAMES(names, AX_SLOPE), setting->name);
        if (value >= 0)
            return paint_ion_value(cell, where, setting, ion, (ax_ion_value)value, on);
    }
    return report_unknown_ion(cell, where, setting->name);
}

static axil_status paint_cm_and_Ra(ax_draft *cell, const ax_paint_spec *paint, ax_selection on)
{
    AX_TRY(admit_setting(cell, &paint->cm, on));
    for (int32_t i = 0, n_before = 0; i < on.count; i++) {
        ax_draft_section *section = &cell->sections[on.sections[i]];
        if (paint->cm.name)
            section->cm_uF_per_cm2 = share_of(painted_value(&paint->cm), n_before);
        if (!isnan(paint->Ra_ohm_cm))
            section->Ra_ohm_cm = paint->Ra_ohm_cm;
        n_before += count_listed_segments(cell, on.sections[i]);
    }
    return AXIL_OK;
}

static axil_status apply_paint(ax_draft *cell, const ax_paint_spec *paint)
{
    ax_selection on;
    AX_TRY(ax_select_region(cell, paint->on, paint->where, "on", &on));
    AX_TRY(paint_cm_and_Ra(cell, paint, on));
    for (int32_t i = 0; i < paint->n_inserts; i++)
        AX_TRY(paint_insert(cell, paint->where, &paint->inserts[i], on));
    for (int32_t i = 0; i < paint->ions.count; i++)
        AX_TRY(paint_ion(cell, paint->where, &paint->ions.items[i], on));
    return AXIL_OK;
}

static void paint_defaults(ax_draft *cell)
{
    for (int32_t i = 0; i < cell->n_sections; i++) {
        cell->sections[i].cm_uF_per_cm2 = (ax_draft_value){.number = default_cm_uF_per_cm2};
        cell->sections[i].Ra_ohm_cm = default_Ra_ohm_cm;
    }
}

axil_status ax_paint_cable(ax_draft *cell)
{
    paint_defaults(cell);
    for (int32_t i = 0; i < cell->spec->n_paints; i++) {
        const ax_paint_spec *paint = &cell->spec->paints[i];
        if (!paint->cm.name && isnan(paint->Ra_ohm_cm))
            continue;
        ax_selection on;
        AX_TRY(ax_select_region(cell, paint->on, paint->where, "on", &on));
        AX_TRY(paint_cm_and_Ra(cell, paint, on));
    }
    return AXIL_OK;
}

axil_status ax_paint_sections(ax_draft *cell)
{
    cell->mechanisms = AX_NEW(&cell->scratch, ax_draft_mechanism, cell->catalogue->n_mechanisms);
    cell->ions = AX_NEW(&cell->scratch, ax_draft_ion, cell->catalogue->n_ions);
    if (!cell->mechanisms || !cell->ions)
        return ax_out_of_memory(cell->err);
    paint_defaults(cell);
    for (int32_t i = 0; i < cell->spec->n_paints; i++)
        AX_TRY(apply_paint(cell, &cell->spec->paints[i]));
    return AXIL_OK;
}
