/* Values that a synapse keeps for each connection, against a plain list of events. */
#include <stdlib.h>

#include "harness.h"

enum { N_TRAINS = 4, N_SLOTS = 12, N_EDGES = 9, N_CONNECTIONS = N_EDGES + N_TRAINS, N_CELLS = 3 };

/* Spikes and delays lie on a grid of 0.25 ms, so that many events are simultaneous. */
typedef struct connection {
    int source, cell, delay_slots;
    double weight, uses, heard;
} connection;

typedef struct wiring {
    bool fires[N_TRAINS][N_SLOTS];
    connection connections[N_CONNECTIONS]; /* An edge file's, then those of a shift by one. */
} wiring;

static wiring random_wiring(uint64_t seed)
{
    wiring net;
    for (int i = 0; i < N_TRAINS * N_SLOTS; i++)
        net.fires[i / N_SLOTS][i % N_SLOTS] = random_below(&seed, 2);
    for (int i = 0; i < N_EDGES; i++) {
        connection *edge = &net.connections[i];
        *edge = (connection){.weight = i + 2, .uses = 10};
        edge->source = random_below(&seed, N_TRAINS);
        edge->cell = random_below(&seed, 2);
        edge->delay_slots = random_below(&seed, 3);
    }
    for (int i = 0; i < N_TRAINS; i++)
        net.connections[N_EDGES + i] = (connection){i, (i + 1) % N_CELLS, 1, 0.5, 10, 0};
    return net;
}

/* Each cell also has a synapse that takes plain weights. */
static axil_model *model_of_wiring(const wiring *net)
{
    text edges = {0}, json = {0};
    append(&edges, "source,cell,weight,delay\n");
    for (const connection *edge = net->connections; edge < net->connections + N_EDGES; edge++)
        append(&edges, "%d,%d,%g,%g\n", edge->source, edge->cell, edge->weight,
               0.25 * edge->delay_slots);
    write_scratch_file("tally.csv", edges.chars);
    free(edges.chars);

    append(&json,
           "{'format': 1, 'run': {'tstop': 4, 'sample': 4}, " MECHANISMS ","
           " 'cells': {'ball': {" BALL ", 'place': {"
           "  'tally': {'at': 'soma(0.5)', 'mechanism': 'Tally'},"
           "  'sum': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 1e30}}}}},"
           " 'populations': {'sink': {'cell': 'ball', 'count': %d}, 'in': {'spikes': [",
           N_CELLS);
    for (int train = 0; train < N_TRAINS; train++) {
        append(&json, "%s[", comma(train));
        for (int slot = 0, n = 0; slot < N_SLOTS; slot++)
            if (net->fires[train][slot])
                append(&json, "%s%g", comma(n++), 0.25 * slot);
        append(&json, "]");
    }
    append(&json, "]}}, 'projections': ["
                  " {'from': 'in', 'to': 'sink', 'target': 'tally', 'rule': {'file': 'tally.csv'}},"
                  " {'from': 'in', 'to': 'sink', 'target': 'sum', 'rule': 'all',"
                  "  'weight': 0.0078125, 'delay': 0},"
                  " {'from': 'in', 'to': 'sink', 'target': 'tally', 'rule': {'shift': 1},"
                  "  'weight': 0.5, 'delay': 0.25}], 'record': {");
    static const char *const recorded[][2] = {
        {"tally", "history"}, {"tally", "roll"}, {"sum", "g"}};
    for (int i = 0; i < 3 * N_CELLS; i++)
        append(&json, "%s't%d': {'population': 'sink', 'cell': %d, 'of': '%s', 'variable': '%s'}",
               comma(i), i, i / 3, recorded[i % 3][0], recorded[i % 3][1]);
    append(&json, "}}");
    return model_from_text(&json);
}

typedef struct tally {
    double history, roll;
} tally;

/* As tally.mod does. */
static void receive(wiring *net, connection *from, tally *synapse)
{
    from->uses++;
    synapse->history = synapse->history / 2 + from->weight * from->uses + from->heard;
    from->heard = synapse->roll = 0;
    for (connection *other = net->connections; other < net->connections + N_CONNECTIONS; other++) {
        if (other->cell == from->cell) {
            other->heard++;
            synapse->roll = synapse->roll / 2 + other->weight * other->uses;
        }
    }
}

/* By time, then source, then the order given. Returns the number of spikes. */
static int receive_all(wiring *net, tally *synapses)
{
    int n_spikes = 0;
    for (int slot = 0; slot < N_SLOTS + 2; slot++) {
        for (int source = 0; source < N_TRAINS; source++) {
            n_spikes += slot < N_SLOTS && net->fires[source][slot];
            for (int i = 0; i < N_CONNECTIONS; i++) {
                connection *from = &net->connections[i];
                int sent = slot - from->delay_slots;
                if (from->source == source && sent >= 0 && sent < N_SLOTS &&
                    net->fires[source][sent])
                    receive(net, from, &synapses[from->cell]);
            }
        }
    }
    return n_spikes;
}

START_TEST(connections_keep_their_own_values_in_the_given_order)
{
    wiring net = random_wiring((uint64_t)_i);
    axil_model *model = model_of_wiring(&net);
    tally expected[N_CELLS] = {0};
    int n_spikes = receive_all(&net, expected);
    axil_sim_options options = threaded_options(1, _i % 3);
    axil_sim *sim = create_sim(model, &options);
    for (int attempt = 0; attempt < 2; attempt++) {
        results got = empty_results(model);
        run_to(sim, 4);
        take_results(sim, &got);
        for (int64_t cell = 0; cell < N_CELLS; cell++) {
            /* Sums of about 30 terms near 100, which the compiler may regroup. */
            ck_assert_double_eq_tol(value_at(&got, 1, 3 * cell), expected[cell].history, 1e-11);
            ck_assert_double_eq_tol(value_at(&got, 1, 3 * cell + 1), expected[cell].roll, 1e-11);
            ck_assert_double_eq(value_at(&got, 1, 3 * cell + 2), n_spikes * 0.0078125);
        }
        release_results(&got);
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    }
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

void add_connection_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "connections");
    tcase_add_loop_test(tests, connections_keep_their_own_values_in_the_given_order, 0, 6);
}
