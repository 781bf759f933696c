/* Reads projections, with the edge files that they name. */
#include <math.h>

#include "engine/description/parts.h"

static axil_status read_edge_file(const ax_field *file, ax_edge_table *edges)
{
    enum { SOURCE, CELL, SITE, WEIGHT, DELAY, N_COLUMNS };
    ax_csv_column columns[N_COLUMNS] = {
        [SOURCE] = {.name = "source", .kind = AX_CSV_INDEX, .is_required = true},
        [CELL] = {.name = "cell", .kind = AX_CSV_INDEX, .is_required = true},
        [SITE] = {.name = "site", .kind = AX_CSV_INDEX},
        [WEIGHT] = {.name = "weight", .kind = AX_CSV_NUMBER},
        [DELAY] = {.name = "delay", .kind = AX_CSV_NOT_NEGATIVE}};
    ax_csv_table table = {.n_columns = N_COLUMNS, .columns = columns};
    AX_TRY(ax_read_table(file, file->reader->arena, &table));
    *edges = (ax_edge_table){.file = table.path,
                             .count = table.n_rows,
                             .line = table.lines,
                             .source = columns[SOURCE].indices,
                             .cell = columns[CELL].indices,
                             .site = columns[SITE].indices,
                             .weight = columns[WEIGHT].numbers,
                             .delay_ms = columns[DELAY].numbers};
    return AXIL_OK;
}

static axil_status read_rule(const ax_field *field, ax_projection_spec *projection)
{
    if (ax_is_text(field, "all") || ax_is_text(field, "one_to_one")) {
        projection->rule = ax_is_text(field, "all") ? AX_RULE_ALL : AX_RULE_ONE_TO_ONE;
        return AXIL_OK;
    }
    if (!ax_is(field, json_type_object))
        return ax_expected(field,
                           "\"all\", \"one_to_one\", {\"shift\": 1} or {\"file\": \"edges.csv\"}");
    AX_TRY(AX_CHECK_KEYS(field, "shift", "file"));
    AX_TRY(ax_check_one_of(field, "shift", "file"));
    ax_field shift = ax_member(field, "shift"), file = ax_member(field, "file");
    projection->rule = shift.is_given ? AX_RULE_SHIFT : AX_RULE_EDGES;
    return shift.is_given ? ax_read_whole(&shift, -INT64_MAX, INT64_MAX, &projection->shift)
                          : read_edge_file(&file, &projection->edges);
}

/* A weight or a delay, which an edge file's column overrides. */
static axil_status read_shared_value(const ax_field *field, ax_range range, bool has_column,
                                     double *value)
{
    *value = NAN;
    if (has_column && !field->is_given)
        return AXIL_OK;
    AX_TRY(ax_read_number(field, range, value));
    return has_column ? ax_field_warn(field, "has no effect, since the edge file has this column")
                      : AXIL_OK;
}

axil_status ax_read_projection_spec(const ax_field *field, void *projection_spec)
{
    ax_projection_spec *projection = projection_spec;
    AX_TRY(AX_CHECK_KEYS(field, "from", "to", "target", "rule", "weight", "delay", "detector"));
    ax_field from = ax_member(field, "from"), to = ax_member(field, "to"),
             target = ax_member(field, "target"), detector = ax_member(field, "detector"),
             rule = ax_member(field, "rule"), weight = ax_member(field, "weight"),
             delay = ax_member(field, "delay");
    AX_TRY(ax_read_where(field, &projection->where));
    AX_TRY(ax_read_string(&from, &projection->from));
    AX_TRY(ax_read_string(&to, &projection->to));
    AX_TRY(ax_read_string(&target, &projection->target));
    if (detector.is_given)
        AX_TRY(ax_read_string(&detector, &projection->detector));
    AX_TRY(read_rule(&rule, projection));
    const ax_edge_table *edges = &projection->edges;
    AX_TRY(read_shared_value(&weight, AX_ANY_NUMBER, edges->weight != NULL, &projection->weight));
    return read_shared_value(&delay, AX_NOT_NEGATIVE, edges->delay_ms != NULL,
                             &projection->delay_ms);
}
