#include "engine/description/point.h"

#include <math.h>
#include <string.h>

#include "engine/description/parts.h"

const ax_site_spec ax_point_site = {{"soma", 0}, 0.5};

/* A cylinder this long and wide has 100,000 um2. */
static const double side_um = 178.41241161527712;

enum { MEAN, WIDTH, SD, N_START_SETTINGS };

/* All that a point neuron's description points to. */
typedef struct point_parts {
    ax_point_spec point;
    ax_section_spec soma;
    ax_setting start[N_START_SETTINGS];
} point_parts;

static void add_soma(const char *where, ax_section_spec *soma, ax_cell_spec *cell)
{
    *soma = (ax_section_spec){.where = where,
                              .name = ax_point_site.section,
                              .length_um = side_um,
                              .diameter_um = {side_um, side_um},
                              .diameters_um = &side_um,
                              .n_segments = 1};
    cell->morphology = (ax_morphology_spec){
        .where = where, .n_sections = 1, .sections = soma, .segment_rule_value = side_um};
}

static axil_status check_paints(const ax_field *paints)
{
    static const char *const by_area[] = {"cm", "Ra", "insert"};
    for (int32_t i = 0; i < ax_length_of(paints); i++) {
        ax_field paint = ax_element(paints, i);
        for (int k = 0; k < AX_COUNT_OF(by_area); k++) {
            ax_field member = ax_member(&paint, by_area[k]);
            if (member.is_given)
                return ax_refuse(&member, "needs a morphology; a point neuron takes point "
                                          "processes under \"place\", and only \"ions\" here");
        }
    }
    return AXIL_OK;
}

static axil_status add_capacitance(const ax_field *point, ax_cell_spec *cell)
{
    ax_field capacitance = ax_member(point, "capacitance");
    ax_paint_spec *paints = AX_NEW(point->reader->arena, ax_paint_spec, cell->n_paints + 1);
    if (!paints)
        return ax_out_of_memory(point->reader->err);
    for (int32_t i = 0; i < cell->n_paints; i++)
        paints[i] = cell->paints[i];
    cell->paints = paints;
    ax_paint_spec *paint = &paints[cell->n_paints++];
    *paint = (ax_paint_spec){.where = cell->morphology.where,
                             .on = {1, &ax_point_site.section},
                             .cm.name = "cm",
                             .Ra_ohm_cm = NAN};
    return ax_read_number(&capacitance, AX_POSITIVE, &paint->cm.value);
}

/* The point's own keys are left without a name. */
static axil_status read_parameter(const ax_field *field, void *setting)
{
    bool is_own = strcmp(field->key, "mechanism") == 0 || strcmp(field->key, "capacitance") == 0 ||
                  strcmp(field->key, "v_init") == 0;
    return is_own ? AXIL_OK : ax_read_placed_setting(field, setting);
}

static axil_status read_mechanism(const ax_field *point, ax_place_spec *place)
{
    ax_field mechanism = ax_member(point, "mechanism");
    place->mechanism = "LIF";
    if (mechanism.is_given)
        AX_TRY(ax_read_string(&mechanism, &place->mechanism));
    ax_setting *settings = NULL;
    int32_t n_members = 0;
    AX_TRY(AX_READ_ITEMS(point, AX_MEMBERS, read_parameter, settings, n_members));
    for (int32_t i = 0; i < n_members; i++) {
        if (settings[i].name)
            settings[place->parameters.count++] = settings[i];
    }
    place->parameters.items = settings;
    return AXIL_OK;
}

static axil_status read_pair(const ax_field *list, const char *expected, double pair[2])
{
    if (ax_length_of(list) != 2)
        return ax_expected(list, expected);
    ax_field first = ax_element(list, 0), second = ax_element(list, 1);
    AX_TRY(ax_read_number(&first, AX_ANY_NUMBER, &pair[0]));
    return ax_read_number(&second, AX_ANY_NUMBER, &pair[1]);
}

static axil_status read_start(const ax_field *field, ax_setting *start)
{
    start[MEAN].name = "mean";
    start[WIDTH].name = "width";
    start[SD].name = "sd";
    if (!ax_is(field, json_type_object))
        return ax_read_number(field, AX_ANY_NUMBER, &start[MEAN].value);
    AX_TRY(AX_CHECK_KEYS(field, "uniform", "normal"));
    AX_TRY(ax_check_one_of(field, "uniform", "normal"));
    ax_field uniform = ax_member(field, "uniform"), normal = ax_member(field, "normal");
    double pair[2] = {0};
    if (normal.is_given) {
        AX_TRY(read_pair(&normal, "[mean, standard deviation]", pair));
        start[MEAN].value = pair[0];
        ax_field sd = ax_element(&normal, 1);
        return ax_read_number(&sd, AX_NOT_NEGATIVE, &start[SD].value);
    }
    AX_TRY(read_pair(&uniform, "[lowest, highest]", pair));
    start[MEAN].value = (pair[0] + pair[1]) / 2;
    start[WIDTH].value = pair[1] - pair[0];
    if (pair[1] < pair[0])
        return ax_refuse(&uniform, "is [%g, %g]; expected the lower voltage first", pair[0],
                         pair[1]);
    return AXIL_OK;
}

static axil_status begin_place(const ax_field *field, const ax_field *labels, const char *label,
                               ax_place_spec *place)
{
    ax_field namesake = ax_member(labels, label);
    if (namesake.is_given)
        return ax_refuse(&namesake, "this point neuron has that label already; choose another");
    *place = (ax_place_spec){.label = label, .n_sites = 1, .sites = &ax_point_site};
    return ax_read_where(field, &place->where);
}

static axil_status add_places(const ax_field *point, point_parts *parts, ax_cell_spec *cell)
{
    ax_field labels = ax_member(point->parent, "place"), v_init = ax_member(point, "v_init");
    ax_place_spec *places = AX_NEW(point->reader->arena, ax_place_spec, cell->n_places + 2);
    if (!places)
        return ax_out_of_memory(point->reader->err);
    for (int32_t i = 0; i < cell->n_places; i++)
        places[i] = cell->places[i];
    cell->places = places;
    parts->point.place = cell->n_places++;
    AX_TRY(begin_place(point, &labels, "spike", &places[parts->point.place]));
    AX_TRY(read_mechanism(point, &places[parts->point.place]));
    if (!v_init.is_given)
        return AXIL_OK;
    ax_place_spec *start = &places[cell->n_places++];
    AX_TRY(begin_place(&v_init, &labels, "v_init", start));
    start->mechanism = "StartingVoltage";
    start->parameters = (ax_settings){N_START_SETTINGS, parts->start};
    return read_start(&v_init, parts->start);
}

axil_status ax_read_point(const ax_field *cell_field, ax_cell_spec *cell)
{
    ax_field point = ax_member(cell_field, "point"), paints = ax_member(cell_field, "paint");
    if (!ax_is(&point, json_type_object))
        return ax_expected(&point,
                           "an object such as {\"capacitance\": 0.2, \"v_threshold\": -50}");
    point_parts *parts = AX_NEW(point.reader->arena, point_parts, 1);
    if (!parts)
        return ax_out_of_memory(point.reader->err);
    cell->point = &parts->point;
    const char *where = NULL;
    AX_TRY(ax_read_where(&point, &where));
    add_soma(where, &parts->soma, cell);
    AX_TRY(check_paints(&paints));
    AX_TRY(add_capacitance(&point, cell));
    return add_places(&point, parts, cell);
}
