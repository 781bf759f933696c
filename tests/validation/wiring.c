#include "wiring.h"

#include <stdio.h>
#include <stdlib.h>

const char *const column_names[N_COLUMNS] = {"source", "cell", "site", "weight", "delay"};

enum { SHIFT = 3 };

/* The last three have one weight and delay each. */
static const struct {
    const char *from, *target, *rule;
} projections[N_PROJECTIONS] = {{"in", "syn", NULL},           {"in", "tally", NULL},
                                {"in", "syn", NULL},           {"net", "syn", "'all'"},
                                {"in", "syn", "{'shift': 3}"}, {"net", "tally", "'one_to_one'"}};

static void add_edge(edge_list *list, int source, int cell, int site, double weight,
                     double delay_ms)
{
    const double row[N_COLUMNS] = {source, cell, site, weight, delay_ms};
    for (int column = 0; column < N_COLUMNS; column++)
        list->columns[column][list->count] = row[column];
    list->count++;
}

static void add_random_edges(edge_list *list, int n_sites, bool is_sorted, uint64_t *seed)
{
    for (int i = 0; i < MOST_ROWS; i++) {
        int source = random_below(seed, N_TRAINS);
        int cell = is_sorted ? i * N_CELLS / MOST_ROWS : random_below(seed, N_CELLS);
        int site = random_below(seed, n_sites);
        double weight = random_between(seed, 0, 0.001);
        add_edge(list, source, cell, site, weight, LEAST_DELAY_MS + 0.25 * random_below(seed, 4));
    }
}

/* Times lie on a grid, so that many events are simultaneous. */
wiring random_wiring(uint64_t seed)
{
    wiring net = {.n_spikes = N_SPIKES};
    add_random_edges(&net.projections[0], 3, false, &seed);
    add_random_edges(&net.projections[1], 1, false, &seed);
    add_random_edges(&net.projections[2], 3, true, &seed);
    for (int i = 0; i < N_CELLS * N_CELLS; i++)
        add_edge(&net.projections[3], i % N_CELLS, i / N_CELLS, i % N_CELLS % 3, 0.0005, 1);
    for (int i = 0; i < N_TRAINS; i++)
        add_edge(&net.projections[4], i, (i + SHIFT) % N_CELLS, i / N_CELLS, 0.0005, 0.75);
    for (int i = 0; i < N_CELLS; i++)
        add_edge(&net.projections[5], i, i, 0, 0.0005, 1.5);
    for (int i = 0; i < N_SPIKES; i++) {
        net.spike_ms[i] = 0.25 * random_below(&seed, 24);
        net.spike_train[i] = random_below(&seed, N_TRAINS);
    }
    return net;
}

/* Into the tables or, without them, a file. */
static void store(axil_tables *tables, const char *name, const char *const *names,
                  const double *const *columns, int n_columns, int n_rows)
{
    if (tables) {
        for (int i = 0; i < n_columns; i++)
            ck_assert_int_eq(axil_tables_add(tables, name, names[i], columns[i], n_rows, NULL),
                             AXIL_OK);
        return;
    }
    text csv = {0};
    for (int i = 0; i < n_columns; i++)
        append(&csv, "%s%s", comma(i), names[i]);
    for (int i = 0; i < n_rows * n_columns; i++)
        append(&csv, "%s%.17g", i % n_columns ? "," : "\n", columns[i % n_columns][i / n_columns]);
    write_scratch_file(name, csv.chars);
    free(csv.chars);
}

static void append_projection(text *json, int index, const edge_list *list, wiring_form form,
                              axil_tables *tables)
{
    append(json, "%s{'from': '%s', 'to': 'net', 'target': '%s', 'rule': ", comma(index),
           projections[index].from, projections[index].target);
    if (form == WITH_RULES && projections[index].rule) {
        append(json, "%s, 'weight': %.17g, 'delay': %g}", projections[index].rule,
               list->columns[WEIGHT][0], list->columns[DELAY][0]);
        return;
    }
    char name[32];
    (void)snprintf(name, sizeof name, "edges%d.csv", index);
    const double *columns[N_COLUMNS];
    for (int i = 0; i < N_COLUMNS; i++)
        columns[i] = list->columns[i];
    store(tables, name, column_names, columns, N_COLUMNS, list->count);
    append(json, "{'file': '%s'}}", name);
}

/* Two types that differ in size, so that groups do not hold the cells in order. */
static void append_cells(text *json)
{
    for (int i = 0; i < 2; i++)
        append(json,
               "%s'type%d': {'morphology': {'sections': [{'name': 'soma', 'length': 20, "
               "'diameter': 16},"
               "  {'name': 'dend', 'parent': 'soma(1)', 'length': 60, 'diameter': 1, 'segments': "
               "%d}]},"
               " 'paint': [{'on': 'soma', 'insert': {'hh': {}}}], 'place': {"
               "  'syn': {'at': ['dend(0.9)', 'soma(0.5)', 'dend(0.1)'], 'mechanism': 'ExpSyn', "
               "'set': {'tau': 1}},"
               "  'tally': {'at': 'soma(0.5)', 'mechanism': 'Tally', 'set': {'gain': 1}},"
               "  'clamp': {'at': 'soma(0.5)', 'mechanism': 'IClamp'},"
               "  'spike': {'at': 'soma(0.5)', 'threshold': -20}}}",
               comma(i), i, 3 + 2 * i);
}

axil_model *model_of_wiring(const wiring *net, wiring_form form)
{
    axil_tables *tables = NULL;
    if (form != AS_FILES)
        ck_assert_int_eq(axil_tables_create(&tables, NULL), AXIL_OK);
    store(tables, "spikes.csv", (const char *const[]){"time", "cell"},
          (const double *const[]){net->spike_ms, net->spike_train}, 2, net->n_spikes);
    text json = {0};
    append(&json, "{'format': 1, 'run': {'tstop': %g, 'sample': 0.25}, " MECHANISMS ", 'cells': {",
           WIRING_TSTOP_MS);
    append_cells(&json);
    append(&json,
           "}, 'populations': {'net': {'cell': ['type0', 'type1'], 'count': %d},"
           " 'idle': {'spikes': [[], []]}, 'in': {'spikes': 'spikes.csv', 'count': %d}}, "
           "'projections': [",
           N_CELLS, N_TRAINS);
    for (int i = 0; i < N_PROJECTIONS; i++)
        append_projection(&json, i, &net->projections[i], form, tables);
    append(&json, "], 'record': {");
    for (int i = 0; i < N_CELLS; i++)
        append(&json,
               "%s'v%d': {'population': 'net', 'cell': %d, 'at': 'soma(0.5)'},"
               " 'h%d': {'population': 'net', 'cell': %d, 'of': 'tally', 'variable': 'history'}",
               comma(i), i, i, i, i);
    append(&json, "}}");

    axil_model_options options = {.size = sizeof options, .tables = tables};
    axil_model *model = NULL;
    axil_error *error = NULL;
    if (axil_model_parse(json.chars, scratch_folder(), &options, &model, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
    axil_tables_destroy(tables);
    free(json.chars);
    return model;
}
