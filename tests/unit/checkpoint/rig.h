/* What the tests of checkpoints share. */
#ifndef AX_TESTS_CHECKPOINT_RIG_H
#define AX_TESTS_CHECKPOINT_RIG_H

#include "../../validation/harness.h"

/* A network of everything that has a state. NULL selects a default. */
typedef struct variant {
    const char *run;    /* More members, each with a comma before it. */
    const char *record; /* All members. */
    double least_delay_ms;
} variant;

enum { TSTOP_STEPS = 240 };
#define TSTOP_MS (TSTOP_STEPS * DT_MS)

axil_model *network(variant wanted);

/* A file in the scratch folder. */
const char *checkpoint_path(void);

/* These fail the test on an error. Quotes in selectors are single. */
void save(axil_sim *sim);
void resume_from(axil_sim *sim, const char *path);
void set_to(axil_sim *sim, const char *selector, double value);
void inject(axil_sim *sim, const char *selector, double time_ms, const double *weight);

/* Runs to TSTOP_MS, and takes the results. */
results finish(axil_sim *sim, const axil_model *model);

/* What a run gives after its checkpoint at `from_ms`, and what it gives in a new simulation. */
results rest_of_run(const axil_model *model, double from_ms);
results resumed_run(const axil_model *model, const axil_sim_options *options);

/* Releases both. */
void expect_same(results got, results expected);

void expect_refusal(axil_sim *sim, const char *path, const char *words);

/* Destroys the model. */
void expect_refused_by(axil_model *model, const char *words);

void add_resume_tests(Suite *suite);
void add_model_tests(Suite *suite);
void add_file_tests(Suite *suite);

#endif
