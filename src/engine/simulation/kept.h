/* Reads and writes a value of connections that a back end keeps, in all copies of a circuit. */
#ifndef AX_ENGINE_SIMULATION_KEPT_H
#define AX_ENGINE_SIMULATION_KEPT_H

#include "engine/simulation/simulation.h"

/* The caller's values are a matrix, with a row for each connection and a column for each copy. A
 * stride of zero lets one stand for all. Copies that have stopped are read as NaN. */
typedef struct ax_kept_transfer {
    const ax_circuit *circuit;
    int32_t value; /* AX_KEPT_WEIGHT, or AX_KEPT_VALUE less its index. */
    int64_t count;
    const int32_t *connections;    /* In the circuit's table, by rising cell. */
    const int64_t *rows;           /* For each; NULL counts from 0. */
    const int32_t *column_of_copy; /* -1 leaves one out. NULL counts this rank's from 0. */
    int64_t row_stride, column_stride;
    double *read; /* One of these two is NULL. */
    const double *written;
} ax_kept_transfer;

axil_status ax_transfer_kept(const axil_sim *sim, const ax_kept_transfer *transfer,
                             axil_error **err);

#endif
