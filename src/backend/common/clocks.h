/* Exact timing. Each cell keeps its own time, and cuts its steps into pieces at its events. A pass
 * over a tile takes every running cell through one piece:
 *
 *   the events that are due; WATCH; the self-events that this made;
 *   the piece is planned, up to the next event or the end of the step;
 *   with Crank-Nicolson, ADVANCE over its first half; the currents; the voltage is solved;
 *   ADVANCE over the rest; AFTER_ADVANCE; BEFORE_STEP; detectors;
 *   WATCH, whose events are dated within the piece; those events; the sample.
 *
 * So a period costs as many passes as its busiest cell has pieces. States and voltages stand at the
 * same time between pieces, which keeps the scheme symmetric whatever their lengths.
 *
 * Both back ends' kernels read this file, so it is in the part of C that CUDA shares. */
#ifndef AX_BACKEND_CLOCKS_H
#define AX_BACKEND_CLOCKS_H

#include "backend/common/mailbox.h"

typedef struct ax_cell_clock {
    double start_ms, end_ms;
    double length_ms; /* Zero while the cell waits for the others, and once it has failed. */
    /* Of the next event. Positive numbers have the order of their bits, which atomics can keep. */
    union {
        double ms;
        unsigned long long bits;
    } due;
    unsigned long long fault_key;
    int steps_done; /* Once the present step is. */
    int next_delivery;
    int ends_step, is_implausible;
} ax_cell_clock;

typedef struct ax_timeline {
    long long first_step; /* The batch's. */
    double dt_ms;
    int end_step; /* Where cells stop, counted in the batch. */
} ax_timeline;

/* Times closer than this are one. It stays above the rounding of a late time. */
AX_COMMON double ax_slack_ms(double time_ms)
{
    return 1e-9 + 1e-15 * time_ms;
}

AX_COMMON double ax_boundary_ms(ax_timeline line, int steps_done)
{
    return (double)(line.first_step + steps_done) * line.dt_ms;
}

/* The last time at which the present step can be cut. */
AX_COMMON double ax_last_cut_ms(const ax_cell_clock *clock, ax_timeline line)
{
    double end_ms = ax_boundary_ms(line, clock->steps_done);
    return end_ms - ax_slack_ms(end_ms);
}

AX_COMMON int ax_is_running(const ax_cell_clock *clock)
{
    return clock->length_ms > 0;
}

AX_COMMON int ax_has_failed(const ax_cell_clock *clock)
{
    return clock->is_implausible || clock->fault_key != AX_HEALTHY;
}

/* Where first_step is the timeline's end, this is the clock for setting the initial state. */
AX_COMMON void ax_start_clock(ax_cell_clock *clock, ax_timeline line, int first_step)
{
    clock->start_ms = ax_boundary_ms(line, first_step);
    clock->length_ms = line.dt_ms;
    clock->steps_done = first_step + (first_step < line.end_step);
    clock->fault_key = AX_HEALTHY;
    clock->is_implausible = 0;
}

/* Before a piece. */
AX_COMMON ax_round ax_present_round(const ax_cell_clock *clock, ax_timeline line)
{
    ax_round made = {0, clock->start_ms + ax_slack_ms(clock->start_ms),
                     line.first_step + clock->steps_done - 1};
    return made;
}

/* After a piece, for the crossings within it. */
AX_COMMON ax_round ax_past_round(const ax_cell_clock *clock, ax_timeline line)
{
    ax_round made = {0, clock->end_ms - ax_slack_ms(clock->end_ms),
                     line.first_step + clock->steps_done - 1};
    return made;
}

/* When a cell takes its next event from the batch. Rounding cannot move that out of its step. */
AX_COMMON double ax_arrival_ms(const ax_cell_clock *clock, ax_timeline line, int step,
                               double time_ms)
{
    if (step >= clock->steps_done)
        return AX_NEVER_MS;
    double last_ms = ax_last_cut_ms(clock, line);
    return time_ms < last_ms ? time_ms : last_ms;
}

/* An event is still due only after a fault. The piece must have a length even so. */
AX_COMMON double ax_cut_for_event_ms(const ax_cell_clock *clock, double time_ms)
{
    double first_ms = clock->start_ms + ax_slack_ms(clock->start_ms);
    return time_ms > first_ms ? time_ms : first_ms;
}

AX_COMMON void ax_plan_piece(ax_cell_clock *clock, ax_timeline line)
{
    clock->ends_step = clock->due.ms > ax_last_cut_ms(clock, line);
    clock->end_ms = clock->ends_step ? ax_boundary_ms(line, clock->steps_done) : clock->due.ms;
    int is_whole =
        clock->ends_step && clock->start_ms == ax_boundary_ms(line, clock->steps_done - 1);
    clock->length_ms = is_whole ? line.dt_ms : clock->end_ms - clock->start_ms;
}

AX_COMMON double ax_crossing_ms(const ax_cell_clock *clock, double before_mV, double after_mV,
                                double threshold_mV)
{
    double share =
        before_mV < threshold_mV ? (threshold_mV - before_mV) / (after_mV - before_mV) : 0;
    return clock->start_ms + share * clock->length_ms;
}

AX_COMMON double ax_piece_middle_ms(const ax_cell_clock *clock)
{
    return clock->start_ms + 0.5 * clock->length_ms;
}

/* With the piece just taken. */
AX_COMMON int ax_has_ended_step(const ax_cell_clock *clock)
{
    return ax_is_running(clock) && clock->ends_step;
}

/* The row of the batch's samples that the piece just taken ends in, or -1. */
AX_COMMON long long ax_sample_row(const ax_cell_clock *clock, ax_timeline line,
                                  long long sample_steps)
{
    long long step = line.first_step + clock->steps_done;
    if (!ax_has_ended_step(clock) || step % sample_steps != 0)
        return -1;
    return step / sample_steps - line.first_step / sample_steps - 1;
}

AX_COMMON void ax_finish_piece(ax_cell_clock *clock, ax_timeline line)
{
    int stops = ax_has_failed(clock) || (clock->ends_step && clock->steps_done == line.end_step);
    clock->start_ms = clock->end_ms;
    clock->length_ms = stops ? 0 : line.dt_ms;
    clock->steps_done += !stops && clock->ends_step;
}

/* The cell whose failure ax_health names, or -1. */
AX_COMMON int ax_first_failed_cell(const ax_cell_clock *clocks, int n_cells)
{
    unsigned long long least = AX_HEALTHY;
    for (int cell = 0; cell < n_cells; cell++) {
        unsigned long long key =
            ax_failure_key(clocks[cell].steps_done, cell, clocks[cell].fault_key);
        if (ax_has_failed(&clocks[cell]) && key < least)
            least = key;
    }
    return least == AX_HEALTHY ? -1 : ax_failed_tile(least);
}

#endif
