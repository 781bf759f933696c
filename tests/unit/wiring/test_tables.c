/* Groups' tables and selectors under random rules, against plain lists of the connections. */
#include <stdio.h>
#include <stdlib.h>

#include "engine/connectivity/connections.h"
#include "networks.h"

enum { N_CELLS = 60, N_PROJECTIONS = 6, MOST_ROWS = 4000 };

#define DRAWN "'weight': {'uniform': [0, 0.01]}, 'delay': {'uniform': [1, 9]}, 'site': 'random'"
#define TO_P(from, target, rule, values)                                                           \
    "{'from': '" from "', 'to': 'p', 'target': '" target "', 'rule': " rule ", " values "}"

/* A cell has about 20 connections from 100 sources, so small groups sort and large ones count. */
static axil_model *load_network(void)
{
    return load_formatted(
        MODEL(CELLS
              ", 'populations': {'in': {'poisson': {'rate': 1}, 'count': 40},"
              "'p': {'cell': 'c', 'count': %d, 'positions': {'box': [[0, 0, 0], [90, 90, 0]]}}},"
              "'projections': [%s, %s, %s, %s, %s, %s]"),
        N_CELLS, TO_P("p", "syn", "{'probability': 0.05}", DRAWN),
        TO_P("in", "syn", "{'in_degree': 6, 'repeats': true}", DRAWN),
        TO_P("p", "syn", "{'probability': 1, 'distance': {'gaussian': 12}}",
             "'weight': 2, 'delay': 3"),
        TO_P("p", "plastic", "{'probability': 0.05}", DRAWN),
        TO_P("p", "syn", "{'shift': 1}", DRAWN),
        TO_P("in", "syn", "{'probability': 1e-12}", DRAWN));
}

/* Finds the source's connections by going through every list for every cell. */
static int32_t check_source(const axil_model *model, const edge_list *lists,
                            const ax_cell_ref *cells, int32_t n_cells, const ax_connections *table,
                            int32_t source)
{
    ax_span span = ax_connections_from(table, source);
    int32_t at = span.begin;
    for (int32_t i = 0; i < n_cells; i++) {
        for (int32_t k = 0; k < N_PROJECTIONS; k++) {
            const ax_projection *p = &model->projections[k];
            for (int64_t row = 0; row < lists[k].count; row++) {
                const edge *e = &lists[k].edges[row];
                if (e->cell != cells[i].index ||
                    model->populations[p->from].first_source + e->source != source)
                    continue;
                int32_t target = table->first_target[i] + p->sites->target[e->site];
                double weight = ax_value_at(table->payload, at);
                if (strcmp(p->target_label, "plastic") == 0)
                    weight = table->kept.weights[table->kept.first[target] + (int32_t)weight];
                ck_assert(at < span.end && table->target[at] == target && weight == e->weight &&
                          ax_value_at(table->delay_ms, at) == e->delay_ms &&
                          e->delay_ms <= table->max_delay_ms);
                at++;
            }
        }
    }
    ck_assert_int_eq(at, span.end);
    return span.end - span.begin;
}

static const int32_t group_sizes[] = {1, 3, 11, N_CELLS};

START_TEST(a_table_holds_its_cells_connections_by_source)
{
    axil_model *model = load_network();
    edge_list lists[N_PROJECTIONS];
    for (int32_t k = 0; k < N_PROJECTIONS; k++)
        lists[k] = list_edges(model, k);
    ax_cell_ref cells[N_CELLS];
    for (int32_t i = 0; i < N_CELLS; i++)
        cells[i] = (ax_cell_ref){1, (i * 7 + 5) % N_CELLS, 0};
    ax_arena arena = {0};
    ax_incoming incoming;
    ax_connections table;
    ck_assert_int_eq(ax_list_incoming(model, &arena, &incoming, NULL), AXIL_OK);
    ck_assert_int_eq(ax_connect_cells(model, &incoming, cells, group_sizes[_i], &table, NULL),
                     AXIL_OK);
    int32_t count = 0;
    for (int32_t source = 0; source < model->n_sources; source++)
        count += check_source(model, lists, cells, group_sizes[_i], &table, source);
    ck_assert_int_eq(table.count, count);
    ck_assert_int_gt(count, 0);
    for (int32_t k = 0; k < N_PROJECTIONS; k++)
        free(lists[k].edges);
    ax_connections_release(&table);
    ax_arena_release(&arena);
    axil_model_destroy(model);
}
END_TEST

static axil_sim *simulate(const axil_model *model, int64_t group_size)
{
    axil_sim_options options = {
        .size = sizeof options, .threads = 2, .group_size = group_size, .backend = "multicore"};
    axil_sim *sim = NULL;
    ck_assert_int_eq(axil_sim_create(model, &options, &sim, NULL), AXIL_OK);
    return sim;
}

/* The text is valid until the next call. */
static const char *selector(int32_t projection, const char *variable, const char *connection)
{
    static char text[200];
    (void)snprintf(text, sizeof text, "{\"projection\": %d, \"variable\": \"%s\"%s%s}", projection,
                   variable, connection ? ", \"connection\": " : "", connection ? connection : "");
    return text;
}

static void assert_values(axil_sim *sim, const char *selected, const double *expected,
                          int64_t count)
{
    double values[MOST_ROWS] = {0};
    int64_t n_got = -1;
    ck_assert_int_eq(axil_sim_get(sim, selected, values, MOST_ROWS, &n_got, NULL), AXIL_OK);
    ck_assert_int_eq(n_got, count);
    for (int64_t i = 0; i < count; i++)
        ck_assert_double_eq(values[i], expected[i]);
}

static void assert_projection(axil_sim *sim, int32_t projection, edge_list list)
{
    static const char *const variables[] = {"source", "cell", "site", "weight", "delay"};
    for (int v = 0; v < AX_COUNT_OF(variables); v++) {
        double expected[MOST_ROWS] = {0};
        for (int64_t i = 0; i < list.count; i++) {
            const edge *e = &list.edges[i];
            expected[i] = (const double[]){e->source, e->cell, e->site, e->weight, e->delay_ms}[v];
        }
        assert_values(sim, selector(projection, variables[v], NULL), expected, list.count);
    }
}

static int compare_sources(const void *first, const void *second)
{
    return ((const edge *)first)->source - ((const edge *)second)->source;
}

START_TEST(selectors_read_and_set_in_the_models_order)
{
    axil_model *model = load_network();
    axil_sim *sim = simulate(model, group_sizes[_i]);
    edge_list lists[N_PROJECTIONS];
    for (int32_t k = 0; k < N_PROJECTIONS; k++) {
        edge_list list = lists[k] = list_edges(model, k);
        if (model->projections[k].rule == AX_RULE_SHIFT)
            qsort(list.edges, (size_t)list.count, sizeof *list.edges, compare_sources);
        assert_projection(sim, k, list);
        double weights[MOST_ROWS] = {0};
        for (int64_t i = 0; i < list.count; i++)
            weights[i] = list.edges[i].weight = 1e-3 * k + 1e-6 * (double)i;
        ck_assert_int_eq(axil_sim_set(sim, selector(k, "weight", NULL), weights, list.count, NULL),
                         AXIL_OK);
    }
    for (int32_t k = 0; k < N_PROJECTIONS; k++) {
        assert_projection(sim, k, lists[k]);
        free(lists[k].edges);
    }
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(chosen_connections_change_alone)
{
    axil_model *model = load_network();
    axil_sim *sim = simulate(model, 11);
    edge_list list = list_edges(model, _i);
    const edge *e = list.edges;
    const char *chosen = "[90, 2, 90, 0]";
    const double delays_ms[] = {e[90].delay_ms, e[2].delay_ms, e[90].delay_ms, e[0].delay_ms};
    assert_values(sim, selector(_i, "delay", chosen), delays_ms, 4);
    const double weights[] = {0.001, 0.002, 0.003, 0.004};
    ck_assert_int_eq(axil_sim_set(sim, selector(_i, "weight", chosen), weights, 4, NULL), AXIL_OK);
    assert_values(sim, selector(_i, "weight", chosen), (double[]){0.003, 0.002, 0.003, 0.004}, 4);
    ck_assert_int_eq(axil_sim_set(sim, selector(_i, "weight", "7"), weights, 1, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_set(sim, selector(_i, "weight", "[]"), weights, 1, NULL), AXIL_OK);

    char beyond[40];
    (void)snprintf(beyond, sizeof beyond, "[1, %d]", (int)list.count);
    axil_error *error = NULL;
    ck_assert_int_eq(axil_sim_set(sim, selector(_i, "weight", beyond), weights, 1, &error),
                     AXIL_E_INPUT);
    assert_contains(axil_error_message(error), "connection: there is no connection");
    axil_error_destroy(error);

    list.edges[7].weight = 0.001;
    list.edges[2].weight = 0.002;
    list.edges[90].weight = 0.003;
    list.edges[0].weight = 0.004;
    assert_projection(sim, _i, list);
    free(list.edges);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("wiring tables");
    TCase *tests = add_case(suite, "tables");
    tcase_add_loop_test(tests, a_table_holds_its_cells_connections_by_source, 0,
                        AX_COUNT_OF(group_sizes));
    tcase_add_loop_test(tests, selectors_read_and_set_in_the_models_order, 0,
                        AX_COUNT_OF(group_sizes));
    tcase_add_loop_test(tests, chosen_connections_change_alone, 0, 4);
    return suite;
}
