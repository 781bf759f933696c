/* Lists a tile's work in the order of mechanisms/kernels/phases.h, and places its barriers.
 *
 * A barrier comes before each phase that has work, since an instance may change threads between
 * phases. Within one it comes only between mechanisms that share data. */
#include <string.h>

#include "backend/gpu/builder.h"

enum { IS_READ = 1, IS_WRITTEN = 2 };

typedef struct job_list {
    const ax_tile_builder *builder;
    ax_device_job *jobs;
    int32_t count;
    bool follows_barrier; /* Nothing has been done since the last. */
    unsigned char *uses;  /* By field, since the last barrier. */
} job_list;

static void add_job(job_list *list, ax_device_job job)
{
    job.needs_barrier = job.needs_barrier && !list->follows_barrier;
    list->jobs[list->count++] = job;
    list->follows_barrier = job.action == AX_SOLVE;
}

static void add_chore(job_list *list, ax_chore chore, ax_moment moment)
{
    add_job(list, (ax_device_job){.action = chore, .moment = (int)moment, .needs_barrier = true});
}

static int use_of(const ax_tile_plan *plan, ax_link link)
{
    if (!plan->is_live[link.field])
        return 0;
    return (link.is_read ? IS_READ : 0) | (link.is_written ? IS_WRITTEN : 0);
}

static bool shares_a_field(const job_list *list, const ax_mechanism *mechanism)
{
    for (int32_t k = 0; k < mechanism->n_links; k++) {
        int own = use_of(list->builder->plan, mechanism->links[k]);
        int others = list->uses[mechanism->links[k].field];
        if (own != 0 && others != 0 && ((own | others) & IS_WRITTEN))
            return true;
    }
    return false;
}

static void note_uses(job_list *list, const ax_mechanism *mechanism, bool follows_barrier)
{
    const ax_tile_plan *plan = list->builder->plan;
    if (follows_barrier)
        memset(list->uses, 0, (size_t)plan->settings->n_fields);
    for (int32_t k = 0; k < mechanism->n_links; k++)
        list->uses[mechanism->links[k].field] |= (unsigned char)use_of(plan, mechanism->links[k]);
}

static bool is_ordered_in(const ax_mechanism *mechanism, ax_phase phase)
{
    return mechanism->is_ordered || (mechanism->sets_voltage && phase == AX_RECEIVE);
}

/* An ordered mechanism sees all of its cell, and nothing beyond. */
static ax_offset choose_owners(const ax_tile_plan *plan, const ax_mechanism *mechanism,
                               const ax_device_block *block, ax_phase phase)
{
    if (is_ordered_in(mechanism, phase))
        return mechanism->is_ordered ? block->cells : block->slots;
    /* A density has one instance at a node. */
    if (!mechanism->is_point)
        return -1;
    bool writes_to_node = phase == AX_CURRENTS;
    for (int32_t k = 0; k < mechanism->n_links; k++)
        writes_to_node |= (use_of(plan, mechanism->links[k]) & IS_WRITTEN) != 0;
    return writes_to_node ? block->slots : -1;
}

static bool takes_part(const ax_mechanism *mechanism, ax_phase phase, ax_moment moment)
{
    if (phase != AX_RECEIVE)
        return mechanism->has_kernel[phase];
    bool serves_watches = moment == AX_BEFORE_WATCH || moment == AX_STEP_END;
    return mechanism->sends_to_itself && (!serves_watches || mechanism->has_kernel[AX_WATCH]);
}

static bool has_meter(const job_list *list)
{
    return list->builder->instruments && list->builder->instruments->has_meter;
}

/* AX_RECEIVE stands for the self-events that the round's deliveries left. */
static void add_phase(job_list *list, ax_phase phase, ax_moment moment)
{
    const ax_tile_plan *plan = list->builder->plan;
    const ax_mechanism *previous = NULL;
    for (int32_t b = 0; b < plan->n_mechanisms; b++) {
        const ax_mechanism *mechanism = plan->mechanisms[b].mechanism;
        const ax_device_block *block = list->builder->blocks[b];
        if (!takes_part(mechanism, phase, moment))
            continue;
        bool needs_barrier = !previous || phase == AX_CURRENTS || is_ordered_in(previous, phase) ||
                             is_ordered_in(mechanism, phase) || shares_a_field(list, mechanism);
        note_uses(list, mechanism, needs_barrier);
        int action =
            phase == AX_RECEIVE ? AX_SERVE_SELF_EVENTS : AX_KERNEL_NUMBER(block->member, phase);
        bool is_discounted = phase == AX_CURRENTS && mechanism->is_electrode && has_meter(list);
        if (is_discounted)
            add_chore(list, AX_HOLD_ELECTRODES, moment);
        add_job(list, (ax_device_job){action, (int)moment, needs_barrier,
                                      ax_block_offset(list->builder, b),
                                      choose_owners(plan, mechanism, block, phase)});
        if (is_discounted)
            add_chore(list, AX_NOTE_ELECTRODES, moment);
        previous = mechanism;
    }
}

static void add_currents(job_list *list, ax_moment moment)
{
    add_phase(list, AX_BEFORE_CURRENTS, moment);
    if (list->builder->tile->n_sums > 0)
        add_chore(list, AX_ZERO_SUMS, moment);
    add_phase(list, AX_CURRENTS, moment);
}

static void add_solve(job_list *list)
{
    add_currents(list, AX_STEP_MIDDLE);
    if (list->builder->tile->n_ports > 0)
        add_chore(list, AX_ADD_JUNCTIONS, AX_STEP_MIDDLE);
    if (has_meter(list))
        add_chore(list, AX_START_METER, AX_STEP_MIDDLE);
    if (list->builder->instruments && list->builder->instruments->n_stimuli > 0)
        add_chore(list, AX_STIMULATE, AX_STEP_MIDDLE);
    add_chore(list, AX_SOLVE, AX_STEP_MIDDLE);
    if (has_meter(list))
        add_chore(list, AX_READ_METER, AX_STEP_MIDDLE);
}

static void list_start(job_list *list)
{
    for (int32_t b = 0; b < list->builder->plan->n_mechanisms; b++)
        add_job(list, (ax_device_job){.action = AX_CLEAR_BLOCK,
                                      .block = ax_block_offset(list->builder, b)});
    add_phase(list, AX_BEFORE_INITIAL, AX_STEP_START);
    add_phase(list, AX_INITIAL, AX_STEP_START);
    add_phase(list, AX_CONNECT, AX_STEP_START);
    add_phase(list, AX_AFTER_INITIAL, AX_STEP_START);
    add_phase(list, AX_RECEIVE, AX_STEP_START);
    add_currents(list, AX_STEP_START);
    if (has_meter(list)) {
        add_chore(list, AX_START_METER, AX_STEP_START);
        add_chore(list, AX_READ_METER, AX_STEP_START);
    }
    add_phase(list, AX_BEFORE_STEP, AX_STEP_START);
}

static void add_round(job_list *list, ax_moment moment)
{
    if (list->builder->plan->n_targets > 0)
        add_chore(list, AX_DELIVER, moment);
    add_phase(list, AX_RECEIVE, moment);
}

static bool has_watch(const job_list *list)
{
    const ax_tile_plan *plan = list->builder->plan;
    for (int32_t b = 0; b < plan->n_mechanisms; b++)
        if (plan->mechanisms[b].mechanism->has_kernel[AX_WATCH])
            return true;
    return false;
}

static void list_step(job_list *list)
{
    if (has_watch(list))
        add_round(list, AX_BEFORE_WATCH);
    add_phase(list, AX_WATCH, AX_STEP_START);
    add_round(list, AX_STEP_START);
    add_solve(list);
    add_phase(list, AX_ADVANCE, AX_STEP_END);
    add_phase(list, AX_AFTER_ADVANCE, AX_STEP_END);
    add_phase(list, AX_BEFORE_STEP, AX_STEP_END);
}

static void add_watch(job_list *list, ax_moment moment)
{
    add_phase(list, AX_WATCH, moment);
    if (has_watch(list))
        add_phase(list, AX_RECEIVE, moment);
}

/* The pass of backend/common/clocks.h. */
static void list_piece(job_list *list)
{
    const ax_tile_plan *plan = list->builder->plan;
    add_chore(list, AX_DELIVER, AX_STEP_START);
    add_phase(list, AX_RECEIVE, AX_STEP_START);
    add_watch(list, AX_STEP_START);
    for (int32_t b = 0; b < plan->n_mechanisms; b++)
        if (plan->mechanisms[b].mechanism->sends_to_itself)
            add_job(list, (ax_device_job){.action = AX_NOTE_SELF_EVENTS,
                                          .needs_barrier = true,
                                          .block = ax_block_offset(list->builder, b)});
    add_chore(list, AX_PLAN_PIECES, AX_STEP_START);
    add_chore(list, AX_START_PIECES, AX_STEP_START);
    if (plan->settings->crank_nicolson)
        add_phase(list, AX_ADVANCE, AX_FIRST_HALF);
    add_solve(list);
    add_chore(list, AX_TIME_CROSSINGS, AX_STEP_END);
    add_phase(list, AX_ADVANCE, plan->settings->crank_nicolson ? AX_SECOND_HALF : AX_STEP_END);
    add_phase(list, AX_AFTER_ADVANCE, AX_STEP_END);
    add_phase(list, AX_BEFORE_STEP, AX_STEP_END);
    add_watch(list, AX_STEP_END);
}

static bool add_list(const ax_tile_builder *builder, void (*fill)(job_list *list), ax_offset *jobs,
                     int *count)
{
    ax_tile_plan *plan = builder->plan;
    /* In either list, a mechanism has fewer than two jobs a phase, and so have the chores. */
    int64_t most = ((int64_t)plan->n_mechanisms + 1) * 2 * AX_N_PHASES;
    job_list list = {.builder = builder,
                     .jobs = AX_NEW(&plan->arena, ax_device_job, most),
                     .follows_barrier = true,
                     .uses = AX_NEW(&plan->arena, unsigned char, plan->settings->n_fields)};
    if (!list.jobs || !list.uses)
        return false;
    fill(&list);
    *jobs = AX_APPEND(builder->image, list.jobs, list.count);
    *count = list.count;
    return true;
}

bool ax_add_jobs(ax_tile_builder *builder)
{
    ax_device_tile *tile = builder->tile;
    return add_list(builder, list_start, &tile->starting_jobs, &tile->n_starting_jobs) &&
           add_list(builder, builder->plan->settings->exact_timing ? list_piece : list_step,
                    &tile->step_jobs, &tile->n_step_jobs);
}
