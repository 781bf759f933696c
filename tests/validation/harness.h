/* Building model text, running it through the public interface, and comparing results. */
#ifndef AX_VALIDATION_HARNESS_H
#define AX_VALIDATION_HARNESS_H

#include <axil/axil.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "runner.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* The default step. */
#define DT_MS 0.025

/* A cell's morphology with 1000 um2 of membrane, and so 0.01 nF, to a few parts in 1e8. */
#define BALL "'morphology': {'sections': [{'name': 'soma', 'length': 20, 'diameter': 15.91549431}]}"

/* A model's entry for the tests' own .mod files. */
#define MECHANISMS "'mechanisms': ['" MECHANISMS_FOLDER "']"

/* These end the test if memory runs out. */
void *allocate(size_t count, size_t size);
void *resize(void *block, size_t count, size_t size);
void *make_room(void *block, size_t count, size_t size); /* For at least count items. */

/* A seeded generator that gives the same numbers everywhere. */
double random_between(uint64_t *seed, double low, double high);
int random_below(uint64_t *seed, int limit);

/* Text in which ' stands for ", so that JSON is readable in C. */
typedef struct text {
    char *chars;
    size_t length;
} text;

PRINTF_LIKE(2) void append(text *to, const char *format, ...);

/* What goes before item `index` of a JSON list. */
const char *comma(int index);

/* Both fail the test if the model is refused. Files are looked for in the scratch folder. */
axil_model *model_from_text(text *consumed);
PRINTF_LIKE(1) axil_model *model_from(const char *format, ...);

const char *method_name(bool crank_nicolson);

typedef struct spike {
    double time_ms;
    int32_t population, detector;
    int64_t cell;
} spike;

typedef struct results {
    int64_t n_traces, n_samples, n_spikes;
    double *time_ms, *values;
    spike *spikes;
} results;

results empty_results(const axil_model *model);
void release_results(results *released);
void add_spike(results *to, spike added);

/* By time, population, cell and detector. */
void sort_spikes(results *sorted);

/* Adds rows whose contents are left to the caller. */
void add_samples(results *to, int64_t count);

static inline double value_at(const results *from, int64_t sample, int64_t trace)
{
    return from->values[sample * from->n_traces + trace];
}

/* One thread, on the back end that AXIL_TEST_BACKEND names. */
axil_sim_options test_options(void);

/* The same with `threads`, unless the library was built without them. */
axil_sim_options threaded_options(int64_t threads, int64_t group_size);

/* These fail the test on an error. Options may be NULL for test_options(). */
axil_sim *create_sim(const axil_model *model, const axil_sim_options *options);
void run_to(axil_sim *sim, double until_ms);
results simulate(const axil_model *model, const axil_sim_options *options);
results simulate_and_destroy(axil_model *model);

/* A number in axil_sim_report. */
double reported(const axil_sim *sim, const char *key);

/* These make no assertions, so other threads and child processes may call them. */
void take_results(axil_sim *sim, results *to);
bool same_spikes(const results *a, const results *b);
bool same_bits(const results *a, const results *b);

/* Infinite if a value is not finite. */
double largest_gap(const results *a, const results *b, int64_t trace);

void assert_same_bits(const results *got, const results *expected);

/* The same spikes and sample times, and every value within `tolerance`. */
void assert_close(const results *got, const results *expected, double tolerance);

void add_closed_form_tests(Suite *suite);
void add_convergence_tests(Suite *suite);
void add_neuron_tests(Suite *suite);
void add_random_tests(Suite *suite);
void add_same_bits_tests(Suite *suite);
void add_event_tests(Suite *suite);
void add_health_tests(Suite *suite);
void add_emitter_tests(Suite *suite);
void add_connection_tests(Suite *suite);
void add_wiring_tests(Suite *suite);
void add_selector_tests(Suite *suite);
void add_setting_tests(Suite *suite);
void add_fault_tests(Suite *suite);
void add_mixed_tests(Suite *suite);
void add_process_tests(Suite *suite);
void add_interface_tests(Suite *suite);

#endif
