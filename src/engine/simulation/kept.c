#include "engine/simulation/kept.h"

#include <math.h>
#include <stdlib.h>

/* What goes to the back end in one call, unless a single cell has more. */
enum { PLACES_AT_ONCE = 1 << 18 };

typedef struct mover {
    const axil_sim *sim;
    const ax_kept_transfer *job;
    const int64_t *first; /* By the circuit's cell: among the job's connections. */
    int64_t count, place_capacity, position_capacity, value_capacity;
    ax_probe *places;
    int64_t *positions;
    double *values;
} mover;

static bool add_cell(mover *move, const ax_group *group, int32_t index)
{
    const ax_kept_transfer *job = move->job;
    const ax_connections *table = &job->circuit->connections;
    int32_t copy = group->cells[index].copy, cell = ax_origin_of(group, index);
    int32_t column = job->column_of_copy ? job->column_of_copy[copy] : copy - table->first_copy;
    if (column < 0)
        return true;
    int64_t needed = move->count + move->first[cell + 1] - move->first[cell];
    if (!AX_RESERVE(move->places, move->place_capacity, needed) ||
        !AX_RESERVE(move->positions, move->position_capacity, needed) ||
        !AX_RESERVE(move->values, move->value_capacity, needed))
        return false;
    for (int64_t i = move->first[cell]; i < move->first[cell + 1]; i++) {
        int32_t connection = job->connections[i];
        int64_t position =
            (job->rows ? job->rows[i] : i) * job->row_stride + column * job->column_stride;
        if (job->read && ax_has_stopped(move->sim, copy)) {
            job->read[position] = NAN;
            continue;
        }
        ax_observable kept = {.mechanism = job->value,
                              .index = table->target[connection] - table->first_target[cell],
                              .column = (int32_t)table->payload.each[connection]};
        move->places[move->count] = (ax_probe){index, kept};
        /* Adding zero turns -0 into 0, as reading a file does. */
        move->values[move->count] = job->read ? 0 : job->written[position] + 0.0;
        move->positions[move->count++] = position;
    }
    return true;
}

static axil_status flush(mover *move, const ax_group *group, axil_error **err)
{
    const ax_backend *backend = move->sim->backend;
    double *read = move->job->read;
    int64_t count = move->count;
    move->count = 0;
    ax_backend_failure failure = {0};
    if (count > 0 &&
        !(read
              ? backend->read_values(group->lowered, move->places, count, move->values, &failure)
              : backend->write_values(group->lowered, move->places, count, move->values, &failure)))
        return ax_backend_error(move->sim, &failure, err);
    for (int64_t i = 0; read && i < count; i++)
        read[move->positions[i]] = move->values[i];
    return AXIL_OK;
}

static axil_status move_all(mover *move, axil_error **err)
{
    const ax_circuit *circuit = move->job->circuit;
    for (const ax_group *group = circuit->groups; group < circuit->groups + circuit->n_groups;
         group++) {
        for (int32_t i = 0; i < group->n_cells; i++) {
            if (!add_cell(move, group, i))
                return ax_out_of_memory(err);
            if (move->count >= PLACES_AT_ONCE || i + 1 == group->n_cells)
                AX_TRY(flush(move, group, err));
        }
    }
    return AXIL_OK;
}

axil_status ax_transfer_kept(const axil_sim *sim, const ax_kept_transfer *transfer,
                             axil_error **err)
{
    if (transfer->count == 0)
        return AXIL_OK;
    const ax_circuit *circuit = transfer->circuit;
    const ax_connections *table = &circuit->connections;
    int64_t *first = calloc((size_t)circuit->n_cells + 1, sizeof *first);
    if (!first)
        return ax_out_of_memory(err);
    int64_t i = 0;
    for (int32_t cell = 1; cell < circuit->n_cells; first[cell++] = i)
        while (i < transfer->count &&
               table->target[transfer->connections[i]] < table->first_target[cell])
            i++;
    first[circuit->n_cells] = transfer->count;
    mover move = {.sim = sim, .job = transfer, .first = first};
    axil_status status = move_all(&move, err);
    free(move.places);
    free(move.positions);
    free(move.values);
    free(first);
    return status;
}
