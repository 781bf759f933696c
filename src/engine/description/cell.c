/* Reads a cell type: its morphology, paint and placed items. */
#include <math.h>

#include "engine/description/parts.h"
#include "engine/description/point.h"
#include "engine/description/waveform.h"

static axil_status read_segment_rule(const ax_field *field, ax_morphology_spec *morphology)
{
    static const char *const keys[] = {[AX_BY_MAX_LENGTH] = "max_length",
                                       [AX_BY_CHUNK] = "chunk",
                                       [AX_BY_D_LAMBDA] = "d_lambda",
                                       NULL};
    morphology->segment_rule = AX_BY_MAX_LENGTH;
    morphology->segment_rule_value = 20;
    if (!field->is_given)
        return AXIL_OK;
    if (!ax_is(field, json_type_object) || json_object_object_length(field->json) != 1)
        return ax_expected(field, "one rule: {\"max_length\": 20}, {\"chunk\": 40} or "
                                  "{\"d_lambda\": 0.1}");
    AX_TRY(ax_check_keys(field, keys));
    for (int rule = 0; keys[rule]; rule++)
        if (ax_member(field, keys[rule]).is_given)
            morphology->segment_rule = (ax_segment_rule)rule;
    return ax_optional_number(field, keys[morphology->segment_rule], AX_POSITIVE,
                              &morphology->segment_rule_value);
}

static axil_status read_drop(const ax_field *field, ax_morphology_spec *morphology)
{
    bool is_empty = ax_is(field, json_type_array) && json_object_array_length(field->json) == 0;
    if (!field->is_given || is_empty)
        return AXIL_OK;
    if (!morphology->file)
        return ax_refuse(field, "removes regions of a \"file\", but there is none");
    return ax_read_region_spec(field, &morphology->drop);
}

static axil_status read_morphology(const ax_field *field, ax_morphology_spec *morphology)
{
    AX_TRY(AX_CHECK_KEYS(field, "file", "drop", "sections", "segments"));
    ax_field file = ax_member(field, "file"), drop = ax_member(field, "drop"),
             sections = ax_member(field, "sections"), segments = ax_member(field, "segments");
    AX_TRY(ax_read_where(field, &morphology->where));
    if (file.is_given)
        AX_TRY(ax_read_path(&file, &morphology->file));
    AX_TRY(read_drop(&drop, morphology));
    AX_TRY(AX_READ_ITEMS(&sections, AX_ELEMENTS, ax_read_section_spec, morphology->sections,
                         morphology->n_sections));
    if (!morphology->file && morphology->n_sections == 0)
        return ax_refuse(field, "needs a \"file\" or at least one entry in \"sections\"");
    return read_segment_rule(&segments, morphology);
}

static axil_status read_ion_value(const ax_field *field, void *setting)
{
    return ax_read_painted_value(field, AX_ANY_NUMBER, setting);
}

static axil_status read_paint(const ax_field *field, void *item)
{
    ax_paint_spec *paint = item;
    AX_TRY(AX_CHECK_KEYS(field, "on", "cm", "Ra", "insert", "ions"));
    ax_field on = ax_member(field, "on"), cm = ax_member(field, "cm"), Ra = ax_member(field, "Ra"),
             insert = ax_member(field, "insert"), ions = ax_member(field, "ions");
    AX_TRY(ax_read_where(field, &paint->where));
    AX_TRY(ax_read_region_spec(&on, &paint->on));
    if (cm.is_given)
        AX_TRY(ax_read_painted_value(&cm, AX_POSITIVE, &paint->cm));
    if (ax_is(&Ra, json_type_string))
        return ax_expected(&Ra, "a number without quotes; Ra cannot be a formula");
    paint->Ra_ohm_cm = NAN;
    AX_TRY(ax_optional_number(field, "Ra", AX_POSITIVE, &paint->Ra_ohm_cm));
    if (insert.is_given && !ax_is(&insert, json_type_object))
        return ax_expected(&insert, "mechanisms with their parameters, such as {\"hh\": {}}");
    AX_TRY(AX_READ_ITEMS(&insert, AX_MEMBERS, ax_read_insert, paint->inserts, paint->n_inserts));
    return AX_READ_ITEMS(&ions, AX_MEMBERS, read_ion_value, paint->ions.items, paint->ions.count);
}

static axil_status read_sites(const ax_field *field, ax_place_spec *place)
{
    if (!ax_is(field, json_type_object))
        return AX_READ_ITEMS(field, AX_ONE_OR_MORE, ax_read_site_spec, place->sites,
                             place->n_sites);
    AX_TRY(AX_CHECK_KEYS(field, "spread", "count"));
    ax_field spread = ax_member(field, "spread"), count = ax_member(field, "count");
    AX_TRY(ax_read_region_spec(&spread, &place->spread));
    return ax_read_count(&count, 1, &place->n_sites);
}

static axil_status read_place(const ax_field *field, void *item)
{
    ax_place_spec *place = item;
    AX_TRY(ax_read_name(field, &place->label));
    AX_TRY(AX_CHECK_KEYS(field, "at", "mechanism", "set", "threshold"));
    AX_TRY(ax_check_one_of(field, "mechanism", "threshold"));
    AX_TRY(ax_check_not_both(field, "set", "threshold"));
    ax_field at = ax_member(field, "at"), mechanism = ax_member(field, "mechanism"),
             set = ax_member(field, "set");
    AX_TRY(ax_read_where(field, &place->where));
    place->n_sites = 1;
    bool is_in_point = ax_member(field->parent->parent, "point").is_given;
    if (is_in_point && !at.is_given)
        place->sites = &ax_point_site;
    else if (at.is_given || !mechanism.is_given)
        AX_TRY(read_sites(&at, place));
    if (mechanism.is_given) {
        AX_TRY(ax_read_string(&mechanism, &place->mechanism));
        return AX_READ_ITEMS(&set, AX_MEMBERS, ax_read_placed_setting, place->parameters.items,
                             place->parameters.count);
    }
    if (place->n_sites != 1)
        return ax_refuse(&at, "has %d sites, but a detector has one; give each its own label",
                         place->n_sites);
    return ax_optional_number(field, "threshold", AX_ANY_NUMBER, &place->threshold_mV);
}

/* Artificial cells alone need none, and only they may be placed without sites. */
static bool needs_morphology(const ax_cell_spec *cell)
{
    bool has_sites = false;
    for (int32_t i = 0; i < cell->n_places; i++)
        has_sites |= ax_has_sites(&cell->places[i]);
    return has_sites || cell->n_paints > 0 || cell->n_places == 0;
}

static axil_status check_d_lambda(const ax_field *paints, const ax_cell_spec *cell)
{
    for (int32_t i = 0; cell->morphology.segment_rule == AX_BY_D_LAMBDA && i < cell->n_paints;
         i++) {
        ax_field paint = ax_element(paints, i), cm = ax_member(&paint, "cm");
        ax_setting_kind kind = cell->paints[i].cm.kind;
        if (kind != AX_SET_TO_NUMBER)
            return ax_refuse(&cm,
                             "%s, but \"d_lambda\" needs cm before there are "
                             "segments; give a number, or use another rule",
                             kind == AX_SET_TO_EACH ? "has a value for each segment"
                                                    : "is a formula");
    }
    return AXIL_OK;
}

static void list_played_in(const char *mechanism, ax_settings settings, ax_cell_spec *cell)
{
    for (const ax_setting *one = settings.items; one < settings.items + settings.count; one++) {
        if (one->kind != AX_SET_TO_WAVEFORM)
            continue;
        one->played->mechanism = mechanism;
        one->played->next = cell->played;
        cell->played = one->played;
    }
}

static void list_played(ax_cell_spec *cell)
{
    for (const ax_paint_spec *paint = cell->paints; paint < cell->paints + cell->n_paints; paint++)
        for (int32_t i = 0; i < paint->n_inserts; i++)
            list_played_in(paint->inserts[i].mechanism, paint->inserts[i].parameters, cell);
    for (const ax_place_spec *place = cell->places; place < cell->places + cell->n_places; place++)
        if (place->mechanism)
            list_played_in(place->mechanism, place->parameters, cell);
}

axil_status ax_read_cell_spec(const ax_field *field, void *cell_spec)
{
    ax_cell_spec *cell = cell_spec;
    AX_TRY(ax_read_name(field, &cell->name));
    AX_TRY(AX_CHECK_KEYS(field, "morphology", "point", "paint", "place"));
    AX_TRY(ax_check_not_both(field, "morphology", "point"));
    ax_field morphology = ax_member(field, "morphology"), paint = ax_member(field, "paint"),
             place = ax_member(field, "place");
    AX_TRY(ax_read_where(field, &cell->where));
    if (morphology.is_given)
        AX_TRY(read_morphology(&morphology, &cell->morphology));
    AX_TRY(AX_READ_ITEMS(&paint, AX_ELEMENTS, read_paint, cell->paints, cell->n_paints));
    AX_TRY(AX_READ_ITEMS(&place, AX_MEMBERS, read_place, cell->places, cell->n_places));
    if (ax_member(field, "point").is_given)
        AX_TRY(ax_read_point(field, cell));
    list_played(cell);
    if (cell->point)
        return AXIL_OK;
    if (!morphology.is_given && needs_morphology(cell))
        return ax_expected(&morphology, "an object; only a type that holds nothing but "
                                        "artificial cells, placed without \"at\", needs none, "
                                        "or one with \"point\"");
    return check_d_lambda(&paint, cell);
}
