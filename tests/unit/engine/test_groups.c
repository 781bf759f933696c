/* How cells are grouped and connected, on a model small enough to work out by hand. */
#include <stdio.h>

#include "engine/simulation/partition.h"
#include "runner.h"

/* Population 0 is two cells with 3 and 2 targets and two detectors each, so it has sources 0 to 3.
 * Population 1 is five given trains, sources 4 to 8. */
static const ax_cell_type types[] = {{.lowered = {.n_nodes = 10, .n_targets = 3}},
                                     {.lowered = {.n_nodes = 30, .n_targets = 2}}};
static const int32_t rising[] = {0, 1, 2}, falling[] = {1, 0};
static const ax_sites sites[] = {{3, rising}, {2, falling}};
static const ax_population populations[] = {
    {.count = 2, .n_cell_types = 2, .cell_types = rising, .sources_per_cell = 2},
    {.count = 5, .first_source = 4, .sources_per_cell = 1}};

/* Lists "source>target:weight/delay", with the second cell first in the group. */
static void check_connections(ax_projection *projections, int32_t count, const char *expected)
{
    for (int32_t i = 0; i < count; i++) {
        projections[i].source_offset = projections[i].from == 0 ? falling : rising;
        projections[i].sites = sites;
        projections[i].n_connections = 1;
    }
    axil_model model = {.cell_types = types,
                        .n_populations = 2,
                        .populations = populations,
                        .n_projections = count,
                        .projections = projections,
                        .n_sources = 9};
    const ax_cell_ref cells[] = {{0, 1, 0}, {0, 0, 0}};
    ax_arena arena = {0};
    ax_incoming incoming;
    ax_connections table;
    ck_assert_int_eq(ax_list_incoming(&model, &arena, &incoming, NULL), AXIL_OK);
    ck_assert_int_eq(ax_connect_cells(&model, &incoming, cells, 2, &table, NULL), AXIL_OK);

    char text[512] = "";
    size_t length = 0;
    for (int32_t source = 0; source < model.n_sources; source++) {
        ax_span span = ax_connections_from(&table, source);
        for (int32_t i = span.begin; i < span.end; i++)
            length += (size_t)snprintf(text + length, sizeof text - length, "%d>%d:%g/%g ", source,
                                       table.target[i], ax_value_at(table.payload, i),
                                       ax_value_at(table.delay_ms, i));
    }
    ck_assert_str_eq(text, expected);
    ck_assert_ptr_null(table.kept.first);
    ax_connections_release(&table);
    ax_arena_release(&arena);
}

START_TEST(rules_wrap_round_cells_and_sites)
{
    check_connections(NULL, 0, "");
    ax_projection all = {.from = 1, .rule = AX_RULE_ALL, .weight = 1, .delay_ms = 2};
    check_connections(&all, 1,
                      "4>1:1/2 4>2:1/2 5>0:1/2 5>3:1/2 6>1:1/2 6>4:1/2 7>0:1/2 7>2:1/2 "
                      "8>1:1/2 8>3:1/2 ");
    ax_projection shift = {.from = 1, .rule = AX_RULE_SHIFT, .shift = 1, .weight = 1};
    check_connections(&shift, 1, "4>1:1/0 5>2:1/0 6>0:1/0 7>3:1/0 8>1:1/0 ");
}
END_TEST

START_TEST(one_source_keeps_the_order_of_projections)
{
    ax_projection both[] = {{.rule = AX_RULE_ONE_TO_ONE, .weight = 9, .delay_ms = 3},
                            {.rule = AX_RULE_ONE_TO_ONE, .weight = 1, .delay_ms = 2}};
    check_connections(both, 2, "1>2:9/3 1>2:1/2 2>1:9/3 2>1:1/2 ");
}
END_TEST

START_TEST(edges_keep_their_order_and_columns)
{
    const int64_t first[] = {0, 3, 4};
    const int32_t source[] = {4, 0, 4, 2}, site[] = {2, 2, 0, 1};
    const double values[] = {5, 6, 7, 8};
    ax_projection edges = {.from = 1, .rule = AX_RULE_EDGES, .weight = 1, .delay_ms = 2};
    edges.edges = (ax_edges){first, source, site, values, NULL, NULL};
    check_connections(&edges, 1, "4>4:6/2 6>0:8/2 8>4:5/2 8>2:7/2 ");
    edges.edges = (ax_edges){first, source, NULL, NULL, values, NULL};
    check_connections(&edges, 1, "4>3:1/6 6>1:1/8 8>2:1/5 8>4:1/7 ");
}
END_TEST

/* Twelve cells that alternate between 10 and 30 nodes. Lists each group's, ending it with "|". */
static void check_partition(int n_threads, int64_t group_size, const char *expected)
{
    ax_population population = {.count = 12, .n_cell_types = 2, .cell_types = rising};
    axil_model model = {.n_cell_types = 2,
                        .cell_types = types,
                        .n_populations = 1,
                        .populations = &population,
                        .n_cells = 12};
    ax_arena arena = {0};
    ax_partition groups;
    ax_share share;
    ck_assert_int_eq(ax_choose_share(&model, 0, 1, &arena, &share, NULL), AXIL_OK);
    ck_assert_int_eq(
        ax_partition_cells(&model, &share, n_threads, group_size, &arena, &groups, NULL), AXIL_OK);
    char text[32] = "", *next = text;
    for (int32_t g = 0; g < groups.n_groups; g++) {
        for (int32_t i = groups.first_cell[g]; i < groups.first_cell[g + 1]; i++)
            *next++ = "0123456789ab"[groups.cells[i].index];
        *next++ = '|';
    }
    ck_assert_str_eq(text, expected);
    ax_arena_release(&arena);
}

START_TEST(groups_are_alike_and_of_equal_cost)
{
    check_partition(1, 0, "13579b02468a|");
    check_partition(2, 0, "1357|9b02468a|");
    check_partition(4, 0, "13|57|9b|02468a|");
    check_partition(64, 0, "1|3|5|7|9|b|0|2|4|6|8|a|");
    check_partition(2, 5, "13579|b0246|8a|");
    check_partition(2, INT64_MAX, "13579b02468a|");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("groups");
    TCase *tests = add_case(suite, "groups");
    tcase_add_test(tests, rules_wrap_round_cells_and_sites);
    tcase_add_test(tests, one_source_keeps_the_order_of_projections);
    tcase_add_test(tests, edges_keep_their_order_and_columns);
    tcase_add_test(tests, groups_are_alike_and_of_equal_cost);
    return suite;
}
