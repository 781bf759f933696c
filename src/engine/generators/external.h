/* Populations whose spikes come from the caller's own generators. */
#ifndef AX_ENGINE_GENERATORS_EXTERNAL_H
#define AX_ENGINE_GENERATORS_EXTERNAL_H

#include "engine/model/model.h"

typedef struct ax_answer {
    double time_ms;
    int32_t source, copy; /* The latter may be AX_EVERY_COPY. */
} ax_answer;

typedef struct ax_external {
    const ax_population *population;
    axil_generator_fn generate; /* NULL until it is set. */
    void *context;
    int64_t asked_step; /* It has answered for the time before this. */
    /* Its answers that the calendars have not had. A checkpoint does without them, since a resumed
     * run asks again from where the calendars were fed. */
    ax_answer *spikes;
    int64_t count, capacity;
} ax_external;

/* Zero-initialised, this is not yet listed. */
typedef struct ax_externals {
    ax_external *items; /* In the model's order. */
    int32_t count;
    /* While a generator runs: which, for what time, and the first of its calls that failed. */
    ax_external *asked;
    double from_ms, until_ms;
    axil_status refusal;
    axil_error *reason;
} ax_externals;

/* Lists the model's, unless that is done. False if memory ran out. */
bool ax_list_externals(ax_externals *externals, const axil_model *model, ax_arena *arena,
                       int64_t step);

/* Asks each generator for what it has not yet answered before end_step, a period at a time. After
 * AXIL_E_CANCELLED or AXIL_E_INPUT the simulation can go on, and that answer is asked for again. */
axil_status ax_ask_generators(axil_sim *sim, int64_t end_step, axil_error **err);

/* Forgets the answers before end_ms. */
void ax_drop_answers(ax_externals *externals, double end_ms);

/* Forgets all answers, and goes on from this step. The generators stay. */
void ax_seek_externals(ax_externals *externals, int64_t step);

#endif
