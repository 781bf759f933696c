/* Random rules, distributions and positions against their closed forms. Each bound is five
 * standard deviations, or as unlikely. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/connectivity/stream.h"
#include "engine/model/positions.h"
#include "networks.h"

#define PROJECTION(from, keys) "{'from': '" from "', 'to': 'p', 'target': 'syn', " keys "}"
#define FIXED ", 'weight': 1, 'delay': 1"
#define NETWORK(populations, projections)                                                          \
    MODEL(CELLS ", 'populations': {" populations "}, 'projections': [" projections "]")

#define assert_within(got, mean, variance)                                                         \
    ck_assert_double_le(fabs((double)(got) - (mean)), 5 * sqrt(variance) + 1e-9)

/* Of counts that are each a sum of many independent trials. */
static void assert_chi_square(const double *counts, int n, double mean, double variance)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (counts[i] - mean) * (counts[i] - mean) / variance;
    assert_within(sum, n, 2.0 * n + n / variance);
}

static void assert_ordered(edge_list list, bool allows_repeats, bool allows_self)
{
    int64_t n_wrong = 0;
    for (int64_t i = 0; i < list.count; i++) {
        const edge *e = &list.edges[i];
        n_wrong += !allows_self && e->source == e->cell;
        n_wrong += i > 0 && e->cell == e[-1].cell && e->source + allows_repeats <= e[-1].source;
    }
    ck_assert_int_eq(n_wrong, 0);
}

/* From the known answers of the Random123 library. */
START_TEST(streams_are_philox)
{
    ax_random_block block = ax_random_block_at(0, 0, 0, 0, 0);
    ck_assert_uint_eq(block.first, 0x6627e8d5e169c58d);
    ck_assert_uint_eq(block.second, 0xbc57ac4c9b00dbd8);
    block = ax_random_block_at(0x299f31d0a4093822, 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344);
    ck_assert_uint_eq(block.first, 0xd16cfe0994fdcceb);
    ck_assert_uint_eq(block.second, 0x5001e42024126ea1);
    ck_assert(ax_share_of_bits(0) > 0 && ax_share_of_bits(UINT64_MAX) < 1);
}
END_TEST

static const double probabilities[] = {0, 0.004, 0.1, 0.9, 1};

START_TEST(degrees_by_probability_are_binomial)
{
    enum { N = 500 };
    double p = probabilities[_i / 2];
    bool self = _i % 2;
    axil_model *model =
        load_formatted(NETWORK("'p': {'cell': 'c', 'count': %d}",
                               PROJECTION("p", "'rule': {'probability': %g, 'self': %s}" FIXED)),
                       N, p, self ? "true" : "false");
    edge_list list = list_edges(model, 0);
    assert_ordered(list, false, self);
    double in[N] = {0}, out[N] = {0}, n_self = 0;
    for (int64_t i = 0; i < list.count; i++) {
        in[list.edges[i].cell]++;
        out[list.edges[i].source]++;
        n_self += list.edges[i].source == list.edges[i].cell;
    }
    double mean = (N - !self) * p, variance = mean * (1 - p);
    assert_within(list.count, N * mean, N * variance);
    assert_within(n_self, self * N * p, N * p * (1 - p));
    ck_assert_int_eq(model->n_connections, lround(N * mean));
    if (variance > 0) {
        assert_chi_square(in, N, mean, variance);
        assert_chi_square(out, N, mean, variance);
    }
    free(list.edges);
    axil_model_destroy(model);
}
END_TEST

/* Both ways of drawing without repeats, and the extremes. */
static const struct {
    int n_cells, in_degree;
    bool repeats;
} degrees[] = {{400, 50, false},  {400, 399, false}, {400, 1, false},
               {6000, 20, false}, {400, 50, true},   {100, 300, true}};

START_TEST(in_degree_is_exact_and_sources_are_uniform)
{
    int n = degrees[_i].n_cells, k = degrees[_i].in_degree;
    bool repeats = degrees[_i].repeats;
    axil_model *model =
        load_formatted(NETWORK("'p': {'cell': 'c', 'count': %d}",
                               PROJECTION("p", "'rule': {'in_degree': %d, 'repeats': %s}" FIXED)),
                       n, k, repeats ? "true" : "false");
    edge_list list = list_edges(model, 0);
    ck_assert_int_eq(list.count, (int64_t)n * k);
    ck_assert_int_eq(model->n_connections, list.count);
    assert_ordered(list, repeats, false);
    double *out = calloc((size_t)n, sizeof *out), n_misplaced = 0, n_repeated = 0;
    for (int64_t i = 0; i < list.count; i++) {
        out[list.edges[i].source]++;
        n_misplaced += list.edges[i].cell != i / k;
        n_repeated += i % k > 0 && list.edges[i].source == list.edges[i - 1].source;
    }
    ck_assert_double_eq(n_misplaced, 0);
    double variance = k * (1 - (repeats ? 1.0 : k) / (n - 1));
    if (variance > 0)
        assert_chi_square(out, n, k, variance);
    double distinct = repeats ? (n - 1) * (1 - pow(1 - 1.0 / (n - 1), k)) : k;
    assert_within(n_repeated, n * (k - distinct), n * (k - distinct));
    free(out);
    free(list.edges);
    axil_model_destroy(model);
}
END_TEST

static double gaussian(double x)
{
    return exp(-x * x / 2);
}

static double exponential(double x)
{
    return exp(-x);
}

static double within(double x)
{
    return x <= 1;
}

#define BOX "{'box': [[0, 0, 0], [600, 400, 100]]}"
#define GRID "{'grid': [40, 25, 1], 'spacing': 10}"

static const struct {
    const char *positions, *falloff;
    double (*shape)(double);
    double length_um, probability;
} falloffs[] = {{BOX, "gaussian", gaussian, 50, 0.8},
                {BOX, "exponential", exponential, 30, 1},
                {BOX, "within", within, 120, 0.3},
                {GRID, "within", within, 50, 1},
                {GRID, "gaussian", gaussian, 1000, 0.05},
                {"{'box': [[5, 5, 5], [5, 5, 5]]}", "exponential", exponential, 1, 0.1}};

static double distance_um(const ax_position *at, int32_t a, int32_t b)
{
    double square = 0;
    for (int axis = 0; axis < 3; axis++)
        square += pow(at[a].um[axis] - at[b].um[axis], 2);
    return sqrt(square);
}

/* The reference goes through all pairs. The last shell holds the whole tail. */
START_TEST(each_shell_gets_its_share_by_distance)
{
    enum { N = 1000, N_SHELLS = 32, SHELLS_PER_LENGTH = 4 };
    double length_um = falloffs[_i].length_um;
    axil_model *model = load_formatted(
        NETWORK("'p': {'cell': 'c', 'count': %d, 'positions': %s}",
                PROJECTION("p", "'rule': {'probability': %g, 'distance': {'%s': %g}}, 'weight': 1,"
                                "'delay': {'velocity': 200, 'min': 0.5}")),
        N, falloffs[_i].positions, falloffs[_i].probability, falloffs[_i].falloff, length_um);
    const ax_position *at = model->populations[0].positions->at;
    double mean[N_SHELLS] = {0}, variance[N_SHELLS] = {0}, count[N_SHELLS] = {0};
    for (int32_t a = 0; a < N; a++) {
        for (int32_t b = 0; b < a; b++) {
            double x = distance_um(at, a, b) / length_um;
            double p = falloffs[_i].probability * falloffs[_i].shape(x);
            int shell = AX_MIN((int)(x * SHELLS_PER_LENGTH), N_SHELLS - 1);
            mean[shell] += 2 * p;
            variance[shell] += 2 * p * (1 - p);
        }
    }
    edge_list list = list_edges(model, 0);
    assert_ordered(list, false, false);
    double worst_ms = 0;
    for (const edge *e = list.edges; e < list.edges + list.count; e++) {
        double apart_um = distance_um(at, e->source, e->cell);
        count[AX_MIN((int)(apart_um / length_um * SHELLS_PER_LENGTH), N_SHELLS - 1)]++;
        worst_ms = fmax(worst_ms, fabs(e->delay_ms - (0.5 + apart_um / 200)));
    }
    ck_assert_double_le(worst_ms, 1e-14);
    for (int shell = 0; shell < N_SHELLS; shell++)
        assert_within(count[shell], mean[shell], variance[shell]);
    ck_assert_double_eq_tol((double)model->n_connections / (double)list.count, 1, 0.2);
    ck_assert_double_eq(model->projections[0].min_delay_ms, 0.5);
    free(list.edges);
    axil_model_destroy(model);
}
END_TEST

static double uniform_below(double x)
{
    return fmin(fmax((x + 1) / 4, 0), 1);
}

static double normal_below(double x)
{
    return erfc((2 - x) / 3 / sqrt(2)) / 2;
}

/* A mean of 2 and a standard deviation of 2 give the logarithm a variance of log 2. */
static double lognormal_below(double x)
{
    return x > 0 ? erfc((log(2) / 2 - log(x)) / sqrt(2 * log(2))) / 2 : 0;
}

static double exponential_below(double x)
{
    return x > 0 ? 1 - exp(-x / 0.5) : 0;
}

static const struct {
    const char *keys;
    double (*below)(double);
    double least, most;
} distributions[] = {{"'uniform': [-1, 3]", uniform_below, -1, 3},
                     {"'uniform': [-1, 3], 'min': 0, 'max': 9", uniform_below, 0, 3},
                     {"'normal': [2, 3]", normal_below, -INFINITY, INFINITY},
                     {"'normal': [2, 3], 'min': 3, 'max': 8", normal_below, 3, 8},
                     {"'lognormal': [2, 2]", lognormal_below, 0, INFINITY},
                     {"'lognormal': [2, 2], 'max': 1.5", lognormal_below, 0, 1.5},
                     {"'exponential': 0.5", exponential_below, 0, INFINITY},
                     {"'exponential': 0.5, 'min': 4, 'max': 5", exponential_below, 4, 5}};

static int compare_weights(const void *first, const void *second)
{
    const edge *a = first, *b = second;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

START_TEST(values_follow_their_distribution)
{
    axil_model *model = load_formatted(
        NETWORK("'p': {'cell': 'c', 'count': 223}",
                PROJECTION("p", "'rule': 'all', 'weight': {%s}, 'delay': {'uniform': [1, 2]}")),
        distributions[_i].keys);
    edge_list list = list_edges(model, 0);
    double (*below)(double) = distributions[_i].below;
    double low = below(distributions[_i].least), high = below(distributions[_i].most);
    double n = (double)list.count, with_delay = 0, with_next = 0, last = 0;
    for (int64_t i = 0; i < list.count; i++) {
        double centred = (below(list.edges[i].weight) - low) / (high - low) - 0.5;
        with_delay += centred * (list.edges[i].delay_ms - 1.5);
        with_next += centred * last;
        last = centred;
    }
    assert_within(with_delay, 0, n / 144);
    assert_within(with_next, 0, n / 144);

    qsort(list.edges, (size_t)list.count, sizeof *list.edges, compare_weights);
    ck_assert_double_ge(list.edges[0].weight, distributions[_i].least);
    ck_assert_double_le(list.edges[list.count - 1].weight, distributions[_i].most);
    double widest = 0;
    for (int64_t i = 0; i < list.count; i++)
        widest =
            fmax(widest, fabs((below(list.edges[i].weight) - low) / (high - low) - (double)i / n));
    /* Kolmogorov's statistic passes x with a chance of 2 exp(-2 x^2). */
    ck_assert_double_le(widest * sqrt(n), 2.75);
    free(list.edges);
    axil_model_destroy(model);
}
END_TEST

static const struct {
    const char *site;
    double share[5];
} site_choices[] = {{"'random'", {0.2, 0.2, 0.2, 0.2, 0.2}},
                    {"{'weights': [0, 14, 1, 5, 0]}", {0, 0.7, 0.05, 0.25, 0}}};

START_TEST(sites_are_multinomial)
{
    axil_model *model = load_formatted(NETWORK("'p': {'cell': 'c', 'count': 200}",
                                               PROJECTION("p", "'rule': 'all', 'site': %s" FIXED)),
                                       site_choices[_i].site);
    edge_list list = list_edges(model, 0);
    double count[5] = {0}, n = (double)list.count, n_in_turn = 0;
    for (int64_t i = 0; i < list.count; i++) {
        count[list.edges[i].site]++;
        n_in_turn += list.edges[i].site == i % 5;
    }
    for (int site = 0; site < 5; site++) {
        double share = site_choices[_i].share[site];
        assert_within(count[site], n * share, n * share * (1 - share));
    }
    assert_within(n_in_turn, n * 0.2, n * 0.16);
    free(list.edges);
    axil_model_destroy(model);
}
END_TEST

START_TEST(positions_are_as_given)
{
    write_scratch_file("at.csv", "z,x,y\n3,1,2\n6,4,-5\n");
    axil_model *model = load(NETWORK(
        "'a': {'cell': 'c', 'count': 12, 'positions': {'grid': [3, 2, 2], 'spacing': [1, 10, 100],"
        "'origin': [0, 5, -5]}},"
        "'b': {'spikes': [[], []], 'positions': [[1, 2, 3], [4, -5, 6]]},"
        "'c': {'cell': 'c', 'count': 2, 'positions': {'file': 'at.csv'}},"
        "'d': {'cell': 'c', 'count': 4000, 'positions': {'box': [[10, 0, 7], [0, 100, 7]]}}", ));
    const ax_position in_grid[] = {
        {{2, 5, -5}}, {{0, 15, -5}}, {{1, 15, -5}}, {{2, 15, -5}}, {{0, 5, 95}}};
    const ax_position listed[] = {{{1, 2, 3}}, {{4, -5, 6}}};
    ck_assert_mem_eq(model->populations[0].positions->at + 2, in_grid, sizeof in_grid);
    ck_assert_mem_eq(model->populations[1].positions->at, listed, sizeof listed);
    ck_assert_mem_eq(model->populations[2].positions->at, listed, sizeof listed);
    double in_tile[100] = {0}, n_outside = 0;
    for (int i = 0; i < 4000; i++) {
        const double *um = model->populations[3].positions->at[i].um;
        if (um[0] < 0 || um[0] >= 10 || um[1] < 0 || um[1] >= 100 || um[2] != 7)
            n_outside++;
        else
            in_tile[(int)um[0] * 10 + (int)um[1] / 10]++;
    }
    ck_assert_double_eq(n_outside, 0);
    assert_chi_square(in_tile, 100, 40, 40 * 0.99);
    axil_model_destroy(model);
}
END_TEST

#define DRAWN                                                                                      \
    PROJECTION("p", "'rule': {'probability': 0.5, 'distance': {'gaussian': 200}}, 'site': "        \
                    "'random', 'weight': {'normal': [0, 1]}, 'delay': {'uniform': [1, 2]}")

static double sum_of_draws(int seed, const char *more_populations, int32_t projection)
{
    axil_model *model = load_formatted("{'format': 1, 'run': {'tstop': 1, 'seed': %d}, " CELLS
                                       ", 'populations': {%s"
                                       "'p': {'cell': 'c', 'count': 30, 'positions': " BOX
                                       "}}, 'projections': [" DRAWN ", " DRAWN "]}",
                                       seed, more_populations);
    edge_list list = list_edges(model, projection);
    double sum = 0;
    for (const edge *e = list.edges; e < list.edges + list.count; e++)
        sum += e->source * e->weight + e->site * e->delay_ms;
    free(list.edges);
    axil_model_destroy(model);
    return sum;
}

START_TEST(draws_follow_the_seed_and_the_projection_alone)
{
    double plain = sum_of_draws(1, "", 0);
    ck_assert_double_eq(sum_of_draws(1, "'a': {'cell': 'c', 'positions': " BOX "},", 0), plain);
    ck_assert_double_ne(sum_of_draws(2, "", 0), plain);
    ck_assert_double_ne(sum_of_draws(1, "", 1), plain);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("wiring draws");
    TCase *tests = add_case(suite, "draws");
    tcase_add_test(tests, streams_are_philox);
    tcase_add_loop_test(tests, degrees_by_probability_are_binomial, 0,
                        2 * AX_COUNT_OF(probabilities));
    tcase_add_loop_test(tests, in_degree_is_exact_and_sources_are_uniform, 0, AX_COUNT_OF(degrees));
    tcase_add_loop_test(tests, each_shell_gets_its_share_by_distance, 0, AX_COUNT_OF(falloffs));
    tcase_add_loop_test(tests, values_follow_their_distribution, 0, AX_COUNT_OF(distributions));
    tcase_add_loop_test(tests, sites_are_multinomial, 0, AX_COUNT_OF(site_choices));
    tcase_add_test(tests, positions_are_as_given);
    tcase_add_test(tests, draws_follow_the_seed_and_the_projection_alone);
    return suite;
}
