#include "engine/access/transfer.h"

#include <math.h>
#include <stdlib.h>

/* One call of the back end. */
typedef struct transfer {
    axil_sim *sim;
    double *read;      /* The caller's array, or NULL when writing. */
    ax_values written; /* Otherwise. */
    const ax_chosen_cell *cells, *end;
} transfer;

/* A cell that is selected twice keeps the caller's order, so that its later values count. */
static int compare_places(const void *first, const void *second)
{
    const ax_chosen_cell *a = first, *b = second;
    if (a->place.group != b->place.group)
        return a->place.group - b->place.group;
    if (a->place.index != b->place.index)
        return a->place.index - b->place.index;
    return (a->first_value > b->first_value) - (a->first_value < b->first_value);
}

/* Gives each live slot's place, and its position in the caller's array. Returns how many. */
static int64_t list_places(const transfer *move, ax_probe *places, int64_t *positions)
{
    int64_t count = 0;
    for (const ax_chosen_cell *chosen = move->cells; chosen < move->end; chosen++) {
        for (int32_t i = 0; i < chosen->slots->count; i++) {
            if (!ax_is_live(&chosen->slots->items[i]))
                continue;
            if (move->read && ax_has_stopped(move->sim, chosen->cell.copy)) {
                move->read[ax_position_of_slot(chosen, i)] = NAN;
                continue;
            }
            places[count] = (ax_probe){chosen->place.index, chosen->slots->items[i].live};
            positions[count++] = ax_position_of_slot(chosen, i);
        }
    }
    return count;
}

static axil_status move_in_group(const transfer *move, ax_arena *scratch, axil_error **err)
{
    int64_t count = 0;
    for (const ax_chosen_cell *chosen = move->cells; chosen < move->end; chosen++)
        count += chosen->slots->count;
    ax_probe *places = AX_NEW(scratch, ax_probe, count);
    int64_t *positions = AX_NEW(scratch, int64_t, count);
    double *values = AX_NEW(scratch, double, count);
    if (!places || !positions || !values)
        return ax_out_of_memory(err);
    count = list_places(move, places, positions);
    if (count == 0)
        return AXIL_OK;
    for (int64_t i = 0; !move->read && i < count; i++)
        values[i] = ax_given_value(move->written, positions[i]);

    const axil_sim *sim = move->sim;
    ax_backend_group *group = sim->groups[move->cells->place.group].lowered;
    ax_backend_failure failure = {0};
    if (!(move->read ? sim->backend->read_values(group, places, count, values, &failure)
                     : sim->backend->write_values(group, places, count, values, &failure)))
        return ax_backend_error(sim, &failure, err);
    for (int64_t i = 0; move->read && i < count; i++)
        move->read[positions[i]] = values[i];
    return AXIL_OK;
}

static axil_status move_all(transfer move, ax_choice *choice, axil_error **err)
{
    qsort(choice->cells, (size_t)choice->n_cells, sizeof *choice->cells, compare_places);
    const ax_chosen_cell *last = choice->cells + choice->n_cells;
    for (move.cells = move.end = choice->cells; move.cells < last; move.cells = move.end) {
        while (move.end < last && move.end->place.group == move.cells->place.group)
            move.end++;
        ax_arena scratch = {0};
        axil_status status = move_in_group(&move, &scratch, err);
        ax_arena_release(&scratch);
        AX_TRY(status);
    }
    return AXIL_OK;
}

axil_status ax_read_live(axil_sim *sim, ax_choice *choice, double *values, axil_error **err)
{
    return move_all((transfer){.sim = sim, .read = values}, choice, err);
}

axil_status ax_write_live(axil_sim *sim, ax_choice *choice, ax_values values, axil_error **err)
{
    return move_all((transfer){.sim = sim, .written = values}, choice, err);
}

void ax_blank_values(const axil_sim *sim, double *values, int64_t count)
{
    double blank = ax_is_dry_run(sim->ranks) ? NAN : 0;
    for (int64_t i = 0; sim->ranks && i < count; i++)
        values[i] = blank;
}

axil_status ax_merge_values(axil_sim *sim, axil_status status, double *values, int64_t count,
                            axil_error **err)
{
    AX_TRY(ax_ranks_agree(sim->ranks, status, err));
    ax_ranks_combine(sim->ranks, AX_ANY_BITS, values, count);
    return AXIL_OK;
}
