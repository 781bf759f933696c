/* The parts of a checkpoint. Each file here both saves its part and restores it.
 *
 * A resume goes through the file twice. The first pass only checks. Only if all ranks pass that
 * does the second, with `applies` set, change the simulation. */
#ifndef AX_ENGINE_CHECKPOINT_PARTS_H
#define AX_ENGINE_CHECKPOINT_PARTS_H

#include "engine/checkpoint/input.h"
#include "engine/checkpoint/output.h"
#include "engine/simulation/simulation.h"

typedef struct ax_saved_moment {
    int64_t step, fed_step, n_spikes, n_events, n_periods;
    int32_t n_copies; /* 0 without an ensemble. */
    double clock_ms;
    bool has_set_state, has_set_constants; /* The latter at any time, also before a reset. */
} ax_saved_moment;

/* The state is then what initialising with the saved constants gives. */
static inline bool ax_is_at_start(const ax_saved_moment *moment)
{
    return moment->step == 0 && !moment->has_set_state;
}

typedef struct ax_resume {
    axil_sim *sim;
    axil_error **err;
    ax_input input;
    ax_arena arena;
    bool applies;

    ax_saved_moment moment;
    struct ax_saved_mechanism *mechanisms; /* By id. */
    struct ax_saved_type *types;           /* As the model's. */
    ax_extent *cells;                      /* By the file's serial; empty for one not in it. */
} ax_resume;

/* Every copy then starts from the file's one. */
static inline bool ax_is_branching(const ax_resume *resume)
{
    return resume->moment.n_copies == 0 && resume->sim->model->ensemble;
}

/* A cell or a source in the file, and the copies that it stands for here. */
typedef struct ax_saved_serial {
    int32_t number, first_copy, end_copy;
} ax_saved_serial;

/* Takes one record. If it spoils the cursor, it need not fail too. */
typedef axil_status ax_record_reader(ax_resume *resume, ax_cursor *from, void *context);

/* records.c: goes through all records of a kind, in the file's order. */
axil_status ax_read_records(ax_resume *resume, ax_section_kind kind, ax_record_reader *read,
                            void *context);

/* Takes the serial of one of `count` cells or sources. Only with a `least` of -1 can the number be
 * that, for none. */
ax_saved_serial ax_take_serial(const ax_resume *resume, ax_cursor *from, int32_t least,
                               int32_t count);

/* For contents that the checksum and the fingerprint pass, and that still make no sense. */
axil_status ax_misfit(const ax_resume *resume, ax_section_kind kind);

/* fingerprint.c */
void ax_save_fingerprint(const axil_sim *sim, ax_output *out);
axil_status ax_check_fingerprint(ax_resume *resume);

/* cells.c */
void ax_save_cells(const axil_sim *sim, ax_output *out);
axil_status ax_find_cells(ax_resume *resume);
axil_status ax_restore_cells(ax_resume *resume);

/* constants.c, weights.c: what axil_sim_set changed. Reverting gives the model's values again. */
void ax_save_constants(const axil_sim *sim, ax_output *out);
axil_status ax_revert_constants(axil_sim *sim, axil_error **err);
axil_status ax_restore_constants(ax_resume *resume);
void ax_save_weights(const axil_sim *sim, ax_output *out);
axil_status ax_revert_weights(axil_sim *sim, axil_error **err);
axil_status ax_restore_weights(ax_resume *resume);

/* events.c: those in the calendars, and those injected. After the weights. */
void ax_save_events(const axil_sim *sim, ax_output *out);
axil_status ax_restore_events(ax_resume *resume);

/* copies.c: an ensemble's shared weights and stopped copies. */
void ax_save_copies(const axil_sim *sim, ax_output *out);
axil_status ax_restore_copies(ax_resume *resume);

/* branch.c: collective, and after all else. */
axil_status ax_branch_copies(axil_sim *sim, axil_error **err);

/* spikes.c: the unsent and the held ones, which are alike on all ranks. */
void ax_save_spikes(const axil_sim *sim, ax_output *out);
axil_status ax_restore_spikes(ax_resume *resume);

#endif
