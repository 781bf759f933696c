/* The fused kernel: each thread block takes one tile through every step of a period.
 *
 * Written in the common part of C and CUDA, without standard headers, so that nvcc, NVRTC and the
 * emulated device all compile this one file. Trouble is reported by a flag, never by a trap. */
#include "backend/gpu/kernels/instance.h"

/* At run time, a model's own set may take the place of this one. */
#include "builtin_kernels.h"

#include "backend/gpu/kernels/pieces.h"

#ifdef __CUDACC__
#define AX_ENTRY extern "C" __global__

AX_KERNEL void *ax_dynamic_shared_memory(void)
{
    extern __shared__ double shared_memory[];
    return shared_memory;
}
#else
#define AX_ENTRY static __global__
#endif

/* A POINTER may read a state before its own mechanism sets it, and must not see the last run's. */
AX_KERNEL void clear_block(ax_instance at)
{
    AX_FOR_EACH (position, at.count) {
        at.position = position;
        for (int k = 0; k < AX_FIXED(at.block->n_stored); k++)
            ax_set_state(at, k, 0);
        if (AX_FIXED(at.block->mail) >= 0)
            ax_mailbox_clear(mail_of(at), position);
    }
}

AX_KERNEL int count_calls(int phase, ax_instance at)
{
    if (phase != AX_CONNECT)
        return !is_waiting(at);
    return AX_FIXED(at.block->has_connections) ? (int)ax_connection_count(at) : 0;
}

/* The switch is outside the loop over instances, and every thread takes the same case. */
#define KERNEL_CASE(member, phase, kernel, is_ordered)                                             \
    case AX_KERNEL_NUMBER(member, phase):                                                          \
        if ((phase) != AX_RECEIVE)                                                                 \
            AX_FOR_EACH_INSTANCE (at, job.owners)                                                  \
                for (int i = 0, n = count_calls(phase, at); i < n; i++) {                          \
                    step.connection = (phase) == AX_CONNECT ? i : -1;                              \
                    kernel(&step, at);                                                             \
                }                                                                                  \
        break;

AX_KERNEL void place_in_piece(ax_step *step, bool is_initial, int moment)
{
    bool is_middle = moment == AX_STEP_MIDDLE || moment == AX_FIRST_HALF;
    step->is_in_piece = 1;
    step->time_share = moment == AX_STEP_START ? 0 : is_middle ? 0.5 : 1;
    step->length_share = moment == AX_FIRST_HALF || moment == AX_SECOND_HALF ? 0.5 : 1;
    if (moment == AX_STEP_START && !is_initial)
        step->length_share = 0;
}

AX_KERNEL void run_kernel(const ax_tile_run *run, ax_device_job job)
{
    ax_instance at = instance_in(run, job.block);
    double t_ms = run->clock_ms, half_ms = run->launch->dt_ms / 2;
    if (job.moment != AX_STEP_START)
        t_ms += half_ms;
    if (job.moment == AX_STEP_END)
        t_ms += half_ms;
    ax_step step = step_for(at, t_ms);
    if (AX_EXACT_TIMING)
        place_in_piece(&step, run->steps_done == 0, job.moment);
    switch (job.action) {
        AX_SET_KERNELS(KERNEL_CASE)
    default:
        break;
    }
}

AX_KERNEL bool solve_in(const ax_launch *launch, const ax_device_tile *tile, ax_workspace work)
{
    return AX_SINGLE_PRECISION ? solve_cable_in_single(launch, tile, work)
                               : solve_cable(launch, tile, work);
}

/* Two calls, so that the compiler knows each one's address space. */
AX_KERNEL bool solve(const ax_tile_run *run)
{
    const ax_device_tile tile = *run->tile; /* A copy, which no store can change. */
    if (tile.workspace >= 0)
        return solve_in(run->launch, &tile, run->work);
    return solve_in(run->launch, &tile,
                    divide_workspace((double *)ax_dynamic_shared_memory(), tile.n_slots));
}

AX_KERNEL void zero_sums(const ax_tile_run *run)
{
    double *sums = AX_AT(double, run->launch->memory, run->tile->fields);
    for (long long sum = 0; sum < run->tile->n_sums; sum++)
        AX_FOR_EACH (slot, run->tile->n_slots)
            if (!AX_EXACT_TIMING || ax_is_running(clock_at(run, slot)))
                sums[sum * run->tile->n_slots + slot] = 0;
}

AX_KERNEL void add_junction_currents(const ax_tile_run *run)
{
    const ax_junctions all = run->launch->junctions;
    AX_FOR_EACH (i, run->tile->n_ports)
        ax_add_junction_currents(all, all.ports[run->tile->first_port + i], run->steps_done - 1,
                                 run->work.shunt_uS, run->work.drive_nA);
}

/* False for a job that is the same under either timing. */
AX_KERNEL bool run_exact_job(const ax_tile_run *run, ax_device_job job)
{
    if (job.action == AX_DELIVER)
        deliver_to_cells(run);
    else if (job.action == AX_NOTE_SELF_EVENTS)
        note_self_events(run, job);
    else if (job.action == AX_PLAN_PIECES)
        plan_pieces(run);
    else if (job.action == AX_START_PIECES)
        start_piece_equations(run);
    else if (job.action == AX_SOLVE)
        solve_pieces(run);
    else if (job.action == AX_TIME_CROSSINGS)
        time_crossings(run);
    else
        return false;
    return true;
}

/* The host lists the work (see jobs.c), so each kernel's code appears here only once. Gives
 * what solve_cable does. */
AX_KERNEL bool run_jobs(const ax_tile_run *run, ax_delivery_cursor *cursor)
{
    bool is_initial = run->steps_done == 0;
    const ax_device_job *jobs = AX_AT(ax_device_job, run->launch->memory,
                                      is_initial ? run->tile->starting_jobs : run->tile->step_jobs);
    int n_jobs = is_initial ? run->tile->n_starting_jobs : run->tile->n_step_jobs;
    bool is_plausible = true;
    for (int i = 0; i < n_jobs; i++) {
        ax_device_job job = jobs[i];
        if (job.needs_barrier)
            __syncthreads();
        if (AX_EXACT_TIMING && run_exact_job(run, job))
            continue;
        if (job.action >= 0)
            run_kernel(run, job);
        else if (!AX_EXACT_TIMING && job.action == AX_SOLVE)
            is_plausible = solve(run);
        else if (!AX_EXACT_TIMING && job.action == AX_DELIVER)
            deliver_events(run, job.moment, cursor);
        else if (job.action == AX_SERVE_SELF_EVENTS)
            serve_self_events(run, job);
        else if (job.action == AX_ZERO_SUMS)
            zero_sums(run);
        else if (job.action == AX_ADD_JUNCTIONS)
            add_junction_currents(run);
        else if (job.action <= AX_STIMULATE)
            run_instrument_job(run, job.action);
        else
            clear_block(instance_in(run, job.block));
    }
    return is_plausible;
}

/* Before a barrier it surely shows only this thread's own faults. Volatile, since atomics pass by
 * the multiprocessor's cache. */
AX_KERNEL unsigned long long read_fault_key(const ax_tile_run *run)
{
    const volatile unsigned long long *key = &run->launch->fault_keys[blockIdx.x];
    return run->tile->can_fault ? *key : AX_HEALTHY;
}

/* This thread's slots are those that solve_cable gave it. */
AX_KERNEL void judge_voltages(const ax_tile_run *run)
{
    const int *cells = AX_AT(int, run->launch->memory, run->tile->slot_cells);
    AX_FOR_EACH (slot, run->tile->n_slots)
        if (!(fabs(run->work.v_mV[slot]) <= run->launch->v_limit_mV) &&
            cells[slot] < run->tile->n_cells)
            give_verdict(run, cells[slot], ax_verdict(run->steps_done, AX_HEALTHY));
}

/* False if the step failed, and that stops the tile. */
AX_KERNEL bool finish_step(const ax_tile_run *run, bool is_plausible)
{
    /* At time 0 an event may just have set a voltage. */
    if (run->steps_done == 0)
        __syncthreads();
    detect_crossings(run->launch, run->tile, run->work, run->steps_done);
    publish_voltages(run, run->steps_done);
    if (!is_plausible && run->launch->verdicts) {
        judge_voltages(run);
        is_plausible = true;
    }
    if (!__syncthreads_or(!is_plausible || read_fault_key(run) != AX_HEALTHY))
        return true;
    if (threadIdx.x == 0)
        report_failure(run, run->steps_done, read_fault_key(run));
    return false;
}

/* A period of no steps makes one pass, which sets the initial state. */
AX_KERNEL void run_steps(ax_tile_run *run)
{
    const ax_launch *launch = run->launch;
    ax_delivery_cursor cursor = first_delivery(run);
    bool is_initial = launch->n_steps == 0;
    long long every = launch->sample_steps, first_step = launch->first_step + launch->steps_before;
    long long steps_to_sample = is_initial ? 1 : every - first_step % every;
    int sample_row = (int)(first_step / every - launch->first_step / every);
    if (AX_EXACT_TIMING)
        start_clocks(run, launch->steps_before);
    for (run->steps_done = launch->steps_before + !is_initial;
         run->steps_done <= launch->end_step;) {
        bool is_plausible = run_jobs(run, &cursor);
        if (AX_EXACT_TIMING && !is_initial) {
            if (finish_pieces(run))
                continue;
            return;
        }
        if (!finish_step(run, is_plausible))
            return;
        if (run->tile->n_probes > 0 && --steps_to_sample == 0) {
            AX_FOR_EACH (i, run->tile->n_probes)
                sample_probe(run, sample_row, i);
            sample_row++;
            steps_to_sample = every;
            __syncthreads();
        }
        sample_monitors(run);
        run->clock_ms =
            ax_clock_at(launch->first_step + run->steps_done, run->clock_ms, launch->dt_ms);
        run->steps_done++;
    }
}

AX_KERNEL void load_workspace(const ax_launch *launch, const ax_device_tile *tile,
                              ax_workspace work)
{
    char *memory = launch->memory;
    bool is_initial = launch->n_steps == 0;
    AX_FOR_EACH (slot, tile->n_slots) {
        work.axial_uS[slot] = AX_AT(double, memory, tile->axial_uS)[slot];
        work.branches[slot] = AX_AT(ax_device_branches, memory, tile->branches)[slot];
        start_equations(memory, tile, work, slot,
                        is_initial ? launch->v_init_mV : AX_AT(double, memory, tile->v_mV)[slot]);
        for (long long field = 0; is_initial && field < tile->n_fields; field++)
            AX_AT(double, memory, tile->fields)
        [field * tile->n_slots + slot] =
            AX_AT(double, memory, tile->initial_fields)[field * tile->n_slots + slot];
    }
    __syncthreads();
}

AX_KERNEL void begin_period(const ax_tile_run *run)
{
    clear_crossings(run->launch, run->tile);
    publish_voltages(run, 0);
    if (run->launch->verdicts)
        AX_FOR_EACH (cell, run->tile->n_cells)
            run->launch->verdicts[run->tile->first_cell + cell] = AX_HEALTHY;
    if (threadIdx.x == 0)
        run->launch->fault_keys[blockIdx.x] = AX_HEALTHY;
    __syncthreads();
}

/* Only an earlier launch can make this true, so all threads agree. */
AX_KERNEL bool follows_failure(const ax_launch *launch)
{
    const volatile unsigned long long *key = &launch->summary->failure_key;
    return !launch->begins_period && *key >> 32 <= (unsigned long long)launch->steps_before;
}

/* Shared memory allows three or four blocks on a multiprocessor, which leaves each thread 128
 * registers. */
AX_ENTRY void __launch_bounds__(AX_GPU_THREADS, 4)
    ax_run_period(const __grid_constant__ ax_launch launch)
{
    if (follows_failure(&launch))
        return;
    ax_tile_run run;
    run.launch = &launch;
    run.tile = &launch.tiles[blockIdx.x];
    run.work = divide_workspace(run.tile->workspace < 0
                                    ? (double *)ax_dynamic_shared_memory()
                                    : AX_AT(double, launch.memory, run.tile->workspace),
                                run.tile->n_slots);
    run.clock_ms = launch.clock_ms;
    run.line.first_step = run.line.end_step = 0;
    run.line.dt_ms = 0;
    load_workspace(&launch, run.tile, run.work);
    if (launch.begins_period)
        begin_period(&run);
    run_steps(&run);
    AX_FOR_EACH (slot, run.tile->n_slots)
        AX_AT(double, launch.memory, run.tile->v_mV)[slot] = run.work.v_mV[slot];
}
