/* Reads the rule of a projection or of gap junctions, with the edge file that it names. */
#include "engine/description/parts.h"
#include "engine/description/wiring.h"

static axil_status read_edge_file(const ax_field *file, ax_edge_table *edges)
{
    enum { SOURCE, CELL, SITE, WEIGHT, DELAY, N_COLUMNS };
    ax_csv_column columns[N_COLUMNS] = {
        [SOURCE] = {.name = "source", .kind = AX_CSV_INDEX, .is_required = true},
        [CELL] = {.name = "cell", .kind = AX_CSV_INDEX, .is_required = true},
        [SITE] = {.name = "site", .kind = AX_CSV_INDEX},
        [WEIGHT] = {.name = "weight", .kind = AX_CSV_NUMBER},
        [DELAY] = {.name = "delay", .unit = "ms", .kind = AX_CSV_NOT_NEGATIVE}};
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

static axil_status read_falloff(const ax_field *field, ax_random_rule *rule)
{
    static const char *const keys[] = {[AX_FALLS_AS_GAUSSIAN] = "gaussian",
                                       [AX_FALLS_EXPONENTIALLY] = "exponential",
                                       [AX_ENDS_AT_RADIUS] = "within",
                                       NULL};
    if (!ax_is(field, json_type_object) || json_object_object_length(field->json) != 1)
        return ax_expected(field, "one of {\"gaussian\": sigma}, {\"exponential\": length} and "
                                  "{\"within\": radius}, in um");
    AX_TRY(ax_check_keys(field, keys));
    for (int i = 0; keys[i]; i++) {
        if (ax_member(field, keys[i]).is_given)
            rule->falloff = (ax_falloff)i;
        AX_TRY(ax_optional_number(field, keys[i], AX_POSITIVE, &rule->length_um));
    }
    return AXIL_OK;
}

static axil_status read_probability(const ax_field *field, ax_rule *kind, ax_random_rule *rule)
{
    AX_TRY(AX_CHECK_KEYS(field, "probability", "distance", "self"));
    ax_field probability = ax_member(field, "probability"), distance = ax_member(field, "distance");
    if (!probability.is_given)
        return ax_expected(&probability, "the probability at no distance, from 0 to 1");
    AX_TRY(ax_read_number(&probability, AX_ANY_NUMBER, &rule->probability));
    if (rule->probability < 0 || rule->probability > 1)
        return ax_expected(&probability, "a number from 0 to 1");
    *kind = distance.is_given ? AX_RULE_DISTANCE : AX_RULE_PROBABILITY;
    return distance.is_given ? read_falloff(&distance, rule) : AXIL_OK;
}

static axil_status read_random_rule(const ax_field *field, ax_projection_spec *projection)
{
    ax_random_rule *rule = AX_NEW(field->reader->arena, ax_random_rule, 1);
    if (!rule)
        return ax_out_of_memory(field->reader->err);
    projection->random = rule;
    AX_TRY(ax_optional_flag(field, "self", &rule->allows_self));
    ax_field in_degree = ax_member(field, "in_degree");
    if (!in_degree.is_given)
        return read_probability(field, &projection->rule, rule);
    AX_TRY(ax_check_not_both(field, "in_degree", "distance"));
    projection->rule = AX_RULE_IN_DEGREE;
    AX_TRY(ax_optional_flag(field, "repeats", &rule->allows_repeats));
    return ax_read_count(&in_degree, 0, &rule->in_degree);
}

static axil_status check_one_rule(const ax_field *field)
{
    static const char *const kinds[] = {"shift", "file", "probability", "in_degree"};
    AX_TRY(AX_CHECK_KEYS(field, "shift", "file", "probability", "in_degree", "distance", "self",
                         "repeats"));
    bool has_any = ax_member(field, "distance").is_given;
    for (int i = 0; i < AX_COUNT_OF(kinds); i++) {
        has_any |= ax_member(field, kinds[i]).is_given;
        for (int k = i + 1; k < AX_COUNT_OF(kinds); k++)
            AX_TRY(ax_check_not_both(field, kinds[i], kinds[k]));
    }
    if (has_any)
        return AXIL_OK;
    return ax_refuse(field, "needs one of \"shift\", \"file\", \"probability\" and \"in_degree\"");
}

axil_status ax_read_rule(const ax_field *field, ax_projection_spec *projection)
{
    if (ax_is_text(field, "all") || ax_is_text(field, "one_to_one")) {
        projection->rule = ax_is_text(field, "all") ? AX_RULE_ALL : AX_RULE_ONE_TO_ONE;
        return AXIL_OK;
    }
    if (!ax_is(field, json_type_object))
        return ax_expected(field,
                           "\"all\", \"one_to_one\", {\"shift\": 1}, {\"probability\": 0.1}, "
                           "{\"in_degree\": 100} or {\"file\": \"edges.csv\"}");
    AX_TRY(check_one_rule(field));
    ax_field shift = ax_member(field, "shift"), file = ax_member(field, "file");
    if (!shift.is_given && !file.is_given)
        return read_random_rule(field, projection);
    AX_TRY(AX_CHECK_KEYS(field, shift.is_given ? "shift" : "file"));
    projection->rule = shift.is_given ? AX_RULE_SHIFT : AX_RULE_EDGES;
    return shift.is_given ? ax_read_whole(&shift, -INT64_MAX, INT64_MAX, &projection->shift)
                          : read_edge_file(&file, &projection->edges);
}
