#include "harness.h"

#include <json.h>
#include <malloc.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *allocate(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block)
        abort();
    return block;
}

void *resize(void *block, size_t count, size_t size)
{
    void *resized = realloc(block, (count ? count : 1) * size);
    if (!resized)
        abort();
    return resized;
}

/* A sanitizer's realloc always copies, so a list that grew by one item would take quadratic time.
 */
void *make_room(void *block, size_t count, size_t size)
{
    size_t room = 1;
    while (room < count)
        room *= 2;
    return block && malloc_usable_size(block) >= room * size ? block : resize(block, room, size);
}

double random_between(uint64_t *seed, double low, double high)
{
    /* SplitMix64, so that neighbouring seeds give unrelated numbers. */
    uint64_t bits = *seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return low + (high - low) * ldexp((double)((bits ^ (bits >> 31)) >> 11), -53);
}

int random_below(uint64_t *seed, int limit)
{
    return (int)random_between(seed, 0, limit);
}

__attribute__((format(printf, 2, 0))) static void append_list(text *to, const char *format,
                                                              va_list arguments)
{
    char *added = NULL;
    int length = vasprintf(&added, format, arguments);
    if (length < 0)
        abort();
    to->chars = make_room(to->chars, to->length + (size_t)length + 1, 1);
    for (int i = 0; i <= length; i++)
        to->chars[to->length + (size_t)i] = (char)(added[i] == '\'' ? '"' : added[i]);
    to->length += (size_t)length;
    free(added);
}

void append(text *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(to, format, arguments);
    va_end(arguments);
}

const char *comma(int index)
{
    return index ? ", " : "";
}

axil_model *model_from_text(text *consumed)
{
    axil_model *model = NULL;
    axil_error *error = NULL;
    /* Without spare room, so that a sanitizer sees a read past the end. */
    consumed->chars = resize(consumed->chars, consumed->length + 1, 1);
    if (axil_model_parse(consumed->chars, scratch_folder(), NULL, &model, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
    free(consumed->chars);
    *consumed = (text){0};
    return model;
}

axil_model *model_from(const char *format, ...)
{
    text json = {0};
    va_list arguments;
    va_start(arguments, format);
    append_list(&json, format, arguments);
    va_end(arguments);
    return model_from_text(&json);
}

const char *method_name(bool crank_nicolson)
{
    return crank_nicolson ? "crank-nicolson" : "backward-euler";
}

results empty_results(const axil_model *model)
{
    return (results){.n_traces = axil_model_count(model, AXIL_TRACES)};
}

void release_results(results *released)
{
    free(released->time_ms);
    free(released->values);
    free(released->spikes);
    *released = (results){.n_traces = released->n_traces};
}

void add_spike(results *to, spike added)
{
    to->spikes = make_room(to->spikes, (size_t)to->n_spikes + 1, sizeof *to->spikes);
    to->spikes[to->n_spikes++] = added;
}

static int compare_spikes(const void *left, const void *right)
{
    const spike *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->population != b->population)
        return a->population - b->population;
    return a->cell != b->cell ? (int)(a->cell - b->cell) : a->detector - b->detector;
}

void sort_spikes(results *sorted)
{
    if (sorted->n_spikes > 0)
        qsort(sorted->spikes, (size_t)sorted->n_spikes, sizeof(spike), compare_spikes);
}

void add_samples(results *to, int64_t count)
{
    to->n_samples += count;
    to->time_ms = resize(to->time_ms, (size_t)to->n_samples, sizeof(double));
    to->values = resize(to->values, (size_t)(to->n_samples * to->n_traces), sizeof(double));
}

axil_sim_options test_options(void)
{
    const char *backend = getenv("AXIL_TEST_BACKEND");
    return (axil_sim_options){
        .size = sizeof(axil_sim_options), .threads = 1, .backend = backend ? backend : "multicore"};
}

axil_sim_options threaded_options(int64_t threads, int64_t group_size)
{
    axil_sim_options options = test_options();
    options.threads = HAS_THREADS ? threads : 1;
    options.group_size = group_size;
    return options;
}

axil_sim *create_sim(const axil_model *model, const axil_sim_options *options)
{
    axil_sim_options defaults = test_options();
    axil_sim *sim = NULL;
    axil_error *error = NULL;
    if (axil_sim_create(model, options ? options : &defaults, &sim, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
    return sim;
}

void run_to(axil_sim *sim, double until_ms)
{
    axil_error *error = NULL;
    if (axil_sim_run(sim, until_ms, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
}

results simulate(const axil_model *model, const axil_sim_options *options)
{
    axil_sim *sim = create_sim(model, options);
    results got = empty_results(model);
    run_to(sim, axil_model_tstop_ms(model));
    take_results(sim, &got);
    axil_sim_destroy(sim);
    return got;
}

results simulate_and_destroy(axil_model *model)
{
    results got = simulate(model, NULL);
    axil_model_destroy(model);
    return got;
}

double reported(const axil_sim *sim, const char *key)
{
    char *json = NULL;
    ck_assert_int_eq(axil_sim_report(sim, &json, NULL), AXIL_OK);
    json_object *report = json_tokener_parse(json), *value = NULL;
    ck_assert_msg(json_object_object_get_ex(report, key, &value), "no %s in %s", key, json);
    double number = json_object_get_double(value);
    json_object_put(report);
    axil_text_destroy(json);
    return number;
}

void take_results(axil_sim *sim, results *to)
{
    spike next = {0};
    axil_spike_arrays one = {.size = sizeof one,
                             .capacity = 1,
                             .time_ms = &next.time_ms,
                             .population = &next.population,
                             .cell = &next.cell,
                             .detector = &next.detector};
    while (axil_sim_take_spikes(sim, &one) == 1)
        add_spike(to, next);

    int64_t first = to->n_samples, waiting = axil_sim_trace_sample_count(sim);
    add_samples(to, waiting);
    to->n_samples = first + axil_sim_take_traces(sim, waiting, to->time_ms + first,
                                                 to->values + first * to->n_traces);
}

/* Expected times may have been through text. */
static bool same_time(double a_ms, double b_ms)
{
    return fabs(a_ms - b_ms) < 1e-8;
}

bool same_spikes(const results *a, const results *b)
{
    if (a->n_spikes != b->n_spikes)
        return false;
    for (int64_t i = 0; i < a->n_spikes; i++) {
        spike x = a->spikes[i], y = b->spikes[i];
        if (!same_time(x.time_ms, y.time_ms) || x.population != y.population || x.cell != y.cell ||
            x.detector != y.detector)
            return false;
    }
    return true;
}

static bool same_bytes(const void *a, const void *b, int64_t count, size_t size)
{
    return count == 0 || memcmp(a, b, (size_t)count * size) == 0;
}

bool same_bits(const results *a, const results *b)
{
    return a->n_spikes == b->n_spikes && a->n_samples == b->n_samples &&
           a->n_traces == b->n_traces &&
           same_bytes(a->spikes, b->spikes, a->n_spikes, sizeof(spike)) &&
           same_bytes(a->time_ms, b->time_ms, a->n_samples, sizeof(double)) &&
           same_bytes(a->values, b->values, a->n_samples * a->n_traces, sizeof(double));
}

double largest_gap(const results *a, const results *b, int64_t trace)
{
    double largest = 0;
    for (int64_t i = 0; i < a->n_samples; i++) {
        double gap = fabs(value_at(a, i, trace) - value_at(b, i, trace));
        largest = isfinite(gap) ? fmax(largest, gap) : INFINITY;
    }
    return largest;
}

void assert_close(const results *got, const results *expected, double tolerance)
{
    ck_assert_int_eq(got->n_traces, expected->n_traces);
    ck_assert_int_eq(got->n_samples, expected->n_samples);
    for (int64_t i = 0; i < got->n_samples; i++) {
        if (!same_time(got->time_ms[i], expected->time_ms[i]))
            ck_abort_msg("a sample at %g ms, expected %g", got->time_ms[i], expected->time_ms[i]);
        for (int64_t trace = 0; trace < got->n_traces; trace++) {
            double value = value_at(got, i, trace), wanted = value_at(expected, i, trace);
            if (!(fabs(value - wanted) <= tolerance))
                ck_abort_msg("trace %d is %.17g at %g ms, expected %.17g", (int)trace, value,
                             got->time_ms[i], wanted);
        }
    }
    ck_assert_int_eq(got->n_spikes, expected->n_spikes);
    ck_assert(same_spikes(got, expected));
}

void assert_same_bits(const results *got, const results *expected)
{
    assert_close(got, expected, 0); /* For a message that says where. */
    ck_assert(same_bits(got, expected));
}
