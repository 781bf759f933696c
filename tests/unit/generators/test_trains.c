/* Trains against closed forms. Statistics may be off by 4.5 standard errors, which a sound
 * generator passes once in 150,000 tries. */
#include <math.h>
#include <stdlib.h>

#include "engine/generators/drives.h"
#include "rig.h"

static const double allowed_errors = 4.5;

#define assert_near(got, expected, variance)                                                       \
    ck_assert_double_eq_tol(got, expected, allowed_errors *sqrt(variance))

enum { N_TRAINS = 200, N_SITES = 50 };

static axil_model *load_population(const char *generator, int seed, int count)
{
    return load_formatted("{'format': 1, 'run': {'tstop': 1, 'seed': %d},"
                          " 'populations': {'p': {%s, 'count': %d}, 'q': {%s, 'count': %d}}}",
                          seed, generator, count, generator, count);
}

static axil_model *load_drives(const char *generator)
{
    return load_formatted(MODEL("'cells': {'c': {" STICK
                                ", 'place': {'syn': {'mechanism': 'ExpSyn',"
                                "  'at': {'spread': 'dend', 'count': %d}}}}},"
                                " 'populations': {'p': {'cell': 'c', 'count': %d}},"
                                " 'drives': [{'to': 'p', 'target': 'syn', 'weight': 1, %s},"
                                "  {'to': 'p', 'target': 'syn', 'weight': 1, %s}]"),
                          N_SITES, N_TRAINS / N_SITES, generator, generator);
}

/* N_TRAINS trains, told apart by `cell`: a population's, or else those of a drive's sites. */
static spike_list make_trains(bool as_drive, const char *generator, double until_ms)
{
    axil_model *model = as_drive ? load_drives(generator) : load_population(generator, 0, N_TRAINS);
    spike_list list =
        as_drive ? drive_spikes(model, 0, until_ms) : population_spikes(model, "p", until_ms);
    for (int64_t i = 0; as_drive && i < list.count; i++)
        list.items[i].cell = list.items[i].cell * N_SITES + list.items[i].site;
    axil_model_destroy(model);
    return list;
}

enum { N_BINS = 100 };
typedef double bin_counts[N_TRAINS][N_BINS];

/* Frees the list. */
static void count_in_bins(spike_list list, double bin_ms, bin_counts counts)
{
    memset(counts, 0, sizeof(bin_counts));
    for (int64_t i = 0; i < list.count; i++)
        counts[list.items[i].cell][(int)(list.items[i].time_ms / bin_ms)]++;
    free(list.items);
}

START_TEST(counts_are_poisson)
{
    static bin_counts counts;
    const double mean = 4, n = N_TRAINS * N_BINS;
    count_in_bins(make_trains(_i, "'poisson': {'rate': 40}", 10000), 100, counts);
    double sum = 0, squares = 0, n_empty = 0;
    for (int train = 0; train < N_TRAINS; train++) {
        double own = 0;
        for (int bin = 0; bin < N_BINS; bin++) {
            own += counts[train][bin];
            squares += pow(counts[train][bin] - mean, 2);
            n_empty += counts[train][bin] == 0;
        }
        assert_near(own, mean * N_BINS, mean * N_BINS);
        sum += own;
    }
    assert_near(sum / n, mean, mean / n);
    assert_near(squares / n, mean, (mean + 2 * mean * mean) / n);
    assert_near(n_empty / n, exp(-mean), exp(-mean) / n);
}
END_TEST

START_TEST(intervals_are_exponential_and_forget_the_last)
{
    enum { N_INTERVALS = 300, N_PARTS = 20 };
    const double per_ms = 0.04, n = N_TRAINS * N_INTERVALS;
    spike_list list = make_trains(_i, "'poisson': {'rate': 40}", 10000);
    double last_ms[N_TRAINS] = {0}, last_gap[N_TRAINS] = {0}, parts[N_PARTS] = {0}, products = 0;
    int n_seen[N_TRAINS] = {0};
    for (int64_t i = 0; i < list.count; i++) {
        int32_t train = list.items[i].cell;
        /* Taking all that fit into a time would favour the short ones. */
        if (n_seen[train]++ >= N_INTERVALS)
            continue;
        double gap = (list.items[i].time_ms - last_ms[train]) * per_ms;
        parts[(int)(N_PARTS * (1 - exp(-gap)))]++;
        products += n_seen[train] > 1 ? (gap - 1) * (last_gap[train] - 1) : 0;
        last_ms[train] = list.items[i].time_ms;
        last_gap[train] = gap;
    }
    for (int part = 0; part < N_PARTS; part++)
        assert_near(parts[part], n / N_PARTS, n / N_PARTS);
    assert_near(products / n, 0, 1 / n);
    free(list.items);
}
END_TEST

START_TEST(trains_are_independent)
{
    static bin_counts counts;
    const double mean = 4;
    count_in_bins(make_trains(_i, "'poisson': {'rate': 40}", 10000), 100, counts);
    const int distances[] = {1, 2, N_SITES};
    for (int i = 0; i < AX_COUNT_OF(distances); i++) {
        double products = 0, n = (N_TRAINS - distances[i]) * N_BINS;
        for (int train = distances[i]; train < N_TRAINS; train++)
            for (int bin = 0; bin < N_BINS; bin++)
                products +=
                    (counts[train][bin] - mean) * (counts[train - distances[i]][bin] - mean);
        assert_near(products / n / mean, 0, 1 / n);
    }
}
END_TEST

/* Held, a ramp up, a step down to silence, a ramp from nothing and one back, a step up, held. */
#define CURVE                                                                                      \
    "'rate': {'time': [100, 300, 300, 400, 600, 800, 800],"                                        \
    " 'value': [100, 500, 0, 0, 600, 0, 200]}"

static double curve_Hz(double time_ms)
{
    if (time_ms < 300)
        return 100 + 2 * fmax(time_ms - 100, 0);
    return time_ms < 800 ? fmax(600 - 3 * fabs(time_ms - 600), 0) : 200;
}

START_TEST(counts_follow_a_varying_rate)
{
    static bin_counts counts;
    count_in_bins(make_trains(_i, "'poisson': {" CURVE ", 'start': 50, 'stop': 950}", 1000), 10,
                  counts);
    for (int bin = 0; bin < N_BINS; bin++) {
        double sum = 0, middle_ms = 10 * bin + 5;
        for (int train = 0; train < N_TRAINS; train++)
            sum += counts[train][bin];
        double mean = fabs(middle_ms - 500) < 450 ? N_TRAINS * curve_Hz(middle_ms) / 100 : 0;
        if (mean > 0)
            assert_near(sum, mean, mean);
        else
            ck_assert_double_eq(sum, 0);
    }
}
END_TEST

START_TEST(expected_spikes_are_the_rates_integral)
{
    axil_model *model = load_population("'poisson': {" CURVE ", 'start': 50, 'stop': 950}", 0, 1);
    const ax_generator *generator = model->populations[0].generator;
    ck_assert_double_eq_tol(ax_expected_spikes(generator, 0, 2000), 5 + 60 + 120 + 30, 1e-12);
    ck_assert_double_eq_tol(ax_expected_spikes(generator, 200, 500), 40 + 15, 1e-12);
    axil_model_destroy(model);
}
END_TEST

static const char *const seekable[] = {"'poisson': {'rate': 30}", "'poisson': {" CURVE "}",
                                       "'regular': {'interval': 7.3, 'start': 20}",
                                       "'spikes': [900, 3, 3, 250.5, 600]"};

START_TEST(trains_can_be_entered_at_any_time)
{
    axil_model *model = load_drives(seekable[_i]);
    const ax_generator *generator = model->drives[0].generator;
    ax_trains whole = ax_trains_from(generator, 2, N_SITES, 0);
    for (int i = 0; i < 500; i++) {
        /* Also exactly at a spike. */
        double from_ms = i % 2 && whole.time_ms < 2 * i ? whole.time_ms : 2 * i;
        while (whole.time_ms < from_ms)
            ax_next_spike(&whole);
        ax_trains entered = ax_trains_from(generator, 2, N_SITES, from_ms);
        ck_assert(entered.time_ms == whole.time_ms);
        ck_assert(entered.site == whole.site || isinf(whole.time_ms));
    }
    axil_model_destroy(model);
}
END_TEST

/* Frees the list. */
static double first_time_ms(spike_list list, int32_t cell)
{
    int64_t i = 0;
    while (i < list.count && list.items[i].cell != cell)
        i++;
    ck_assert_int_lt(i, list.count);
    double time_ms = list.items[i].time_ms;
    free(list.items);
    return time_ms;
}

static double first_of_population(const char *generator, int seed, int count, const char *name)
{
    axil_model *model = load_population(generator, seed, count);
    double time_ms = first_time_ms(population_spikes(model, name, 1000), 2);
    axil_model_destroy(model);
    return time_ms;
}

START_TEST(a_train_follows_from_seed_name_and_cell_alone)
{
    const char *poisson = "'poisson': {'rate': 30}";
    double time_ms = first_of_population(poisson, 0, 3, "p");
    ck_assert_double_eq(first_of_population(poisson, 0, 70, "p"), time_ms);
    ck_assert_double_eq(first_of_population("'poisson': {'rate': 30, 'stop': 900}", 0, 3, "p"),
                        time_ms);
    ck_assert_double_ne(first_of_population(poisson, 1, 3, "p"), time_ms);
    ck_assert_double_ne(first_of_population(poisson, 0, 3, "q"), time_ms);

    axil_model *model = load_drives(poisson);
    ck_assert_double_ne(first_time_ms(drive_spikes(model, 0, 100), 2),
                        first_time_ms(drive_spikes(model, 1, 100), 2));
    axil_model_destroy(model);
}
END_TEST

START_TEST(regular_trains_end_before_their_stop)
{
    /* 0.7 * 3 rounds to just below 2.1. */
    spike_list list = make_trains(_i, "'regular': {'interval': 0.7, 'stop': 2.1}", 100);
    ck_assert_int_eq(list.count, 3 * (int64_t)N_TRAINS);
    for (int i = 0; i < list.count; i++) {
        int place = i / N_TRAINS;
        ck_assert(list.items[i].time_ms == 0.7 * place && list.items[i].cell == i % N_TRAINS);
    }
    free(list.items);
}
END_TEST

static const char *const silent[] = {
    "'poisson': {'rate': 0}",
    "'poisson': {'rate': 1e-300}",
    "'poisson': {'rate': 1e8, 'start': 1e300}",
    "'poisson': {'rate': 1e8, 'start': 5, 'stop': 5}",
    "'poisson': {'rate': {'time': [0, 1e-320, 1e308, 1.7e308], 'value': [1e8, 0, 0, 1e8]}}",
    "'regular': {'interval': 1e-5, 'start': 1e300}",
    "'regular': {'interval': 1, 'stop': 0}"};

START_TEST(extreme_trains_are_silent)
{
    for (int as_drive = 0; as_drive < 2; as_drive++) {
        spike_list list = make_trains(as_drive, silent[_i], 1e6);
        ck_assert_int_eq(list.count, 0);
        free(list.items);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("generators-trains");
    TCase *tests = add_case(suite, "trains");
    tcase_add_loop_test(tests, counts_are_poisson, 0, 2);
    tcase_add_loop_test(tests, intervals_are_exponential_and_forget_the_last, 0, 2);
    tcase_add_loop_test(tests, trains_are_independent, 0, 2);
    tcase_add_loop_test(tests, counts_follow_a_varying_rate, 0, 2);
    tcase_add_test(tests, expected_spikes_are_the_rates_integral);
    tcase_add_loop_test(tests, trains_can_be_entered_at_any_time, 0, AX_COUNT_OF(seekable));
    tcase_add_test(tests, a_train_follows_from_seed_name_and_cell_alone);
    tcase_add_loop_test(tests, regular_trains_end_before_their_stop, 0, 2);
    tcase_add_loop_test(tests, extreme_trains_are_silent, 0, AX_COUNT_OF(silent));
    return suite;
}
