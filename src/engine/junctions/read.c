/* Reads an entry of "junctions", with the table that it names. */
#include "engine/description/parts.h"
#include "engine/description/wiring.h"
#include "engine/junctions/spec.h"

static axil_status take_sites(const ax_field *file, const char *path, const ax_csv_column *section,
                              const ax_csv_column *x, ax_side_spec *side)
{
    side->section = section->indices;
    side->x = x->numbers;
    if (!side->section == !side->x)
        return AXIL_OK;
    return ax_refuse(file, "%s has the column \"%s\" but not \"%s\"; a site needs both", path,
                     side->x ? x->name : section->name, side->x ? section->name : x->name);
}

static axil_status read_table(const ax_field *file, ax_junction_spec *spec)
{
    enum { SOURCE, CELL, CONDUCTANCE, SOURCE_SECTION, SOURCE_X, SECTION, X, N_COLUMNS };
    ax_csv_column columns[N_COLUMNS] = {
        [SOURCE] = {.name = "source", .kind = AX_CSV_INDEX, .is_required = true},
        [CELL] = {.name = "cell", .kind = AX_CSV_INDEX, .is_required = true},
        [CONDUCTANCE] = {.name = "conductance", .unit = "uS", .kind = AX_CSV_NOT_NEGATIVE},
        [SOURCE_SECTION] = {.name = "source_section", .kind = AX_CSV_INDEX},
        [SOURCE_X] = {.name = "source_x", .kind = AX_CSV_NUMBER},
        [SECTION] = {.name = "section", .kind = AX_CSV_INDEX},
        [X] = {.name = "x", .kind = AX_CSV_NUMBER}};
    ax_csv_table table = {.n_columns = N_COLUMNS, .columns = columns};
    AX_TRY(ax_read_table(file, file->reader->arena, &table));
    spec->pairs.rule = AX_RULE_EDGES;
    spec->pairs.edges = (ax_edge_table){.file = table.path,
                                        .count = table.n_rows,
                                        .line = table.lines,
                                        .source = columns[SOURCE].indices,
                                        .cell = columns[CELL].indices,
                                        .weight = columns[CONDUCTANCE].numbers};
    AX_TRY(take_sites(file, table.path, &columns[SOURCE_SECTION], &columns[SOURCE_X],
                      &spec->sides[0]));
    return take_sites(file, table.path, &columns[SECTION], &columns[X], &spec->sides[1]);
}

static axil_status read_rule(const ax_field *rule, ax_junction_spec *spec)
{
    ax_field file = ax_member(rule, "file");
    if (!file.is_given)
        return ax_read_rule(rule, &spec->pairs);
    AX_TRY(AX_CHECK_KEYS(rule, "file"));
    return read_table(&file, spec);
}

static axil_status read_sites(const ax_field *at, ax_side_spec sides[2])
{
    bool is_list = ax_is(at, json_type_array);
    if (is_list && ax_length_of(at) != 2)
        return ax_expected(at, "one site, or a list of two: that in \"from\" and that in \"to\"");
    for (int32_t i = 0; i < 2; i++) {
        ax_field site = is_list ? ax_element(at, i) : *at;
        AX_TRY(ax_read_site_spec(&site, &sides[i].at));
    }
    if (sides[0].section && sides[1].section)
        return ax_field_warn(at, "has no effect, since the table gives the sites");
    return AXIL_OK;
}

static axil_status read_conductance(const ax_field *field, ax_projection_spec *pairs)
{
    if (pairs->edges.weight && !field->is_given)
        return AXIL_OK;
    AX_TRY(ax_read_drawn_value(field, AX_NOT_NEGATIVE, &pairs->weight, &pairs->drawn_weight));
    if (!pairs->edges.weight)
        return AXIL_OK;
    pairs->drawn_weight = NULL;
    return ax_field_warn(field, "has no effect, since the table has this column");
}

axil_status ax_read_junction_spec(const ax_field *field, void *junction_spec)
{
    ax_junction_spec *spec = junction_spec;
    AX_TRY(AX_CHECK_KEYS(field, "from", "to", "at", "rule", "conductance"));
    ax_field from = ax_member(field, "from"), to = ax_member(field, "to"),
             at = ax_member(field, "at"), rule = ax_member(field, "rule"),
             conductance = ax_member(field, "conductance");
    AX_TRY(ax_read_where(field, &spec->pairs.where));
    AX_TRY(ax_read_string(&from, &spec->pairs.from));
    AX_TRY(ax_read_string(&to, &spec->pairs.to));
    AX_TRY(read_rule(&rule, spec));
    if (at.is_given)
        AX_TRY(read_sites(&at, spec->sides));
    return read_conductance(&conductance, &spec->pairs);
}
