/* The least memory that cell types and their cells take. */
#ifndef AX_ENGINE_MODEL_CELL_NEEDS_H
#define AX_ENGINE_MODEL_CELL_NEEDS_H

#include "engine/model/compile.h"

/* A cell's place in its rank, its group and its tile. */
enum { AX_BYTES_PER_CELL = 44 };

/* What is known of a cell type once its segments are counted. */
typedef struct ax_type_size {
    int64_t n_cells;           /* In one copy. */
    ax_factor count;           /* That of the population with most of them. */
    ax_factor segments, sites; /* All of a cell's, each with the key that gives most. */
} ax_type_size;

/* The first comes before a large type is lowered, and the second after. */
axil_status ax_require_cells(const ax_compiler *compiler, const ax_type_size *size);
axil_status ax_require_lowered(const ax_compiler *compiler, const ax_type_size *size,
                               const ax_cell_type *type);

/* After all are lowered. `sizes` has one for each of the model's types. */
axil_status ax_require_unlike_types(const ax_compiler *compiler, const ax_type_size *sizes);

/* As in ax_backend_settings. */
int32_t ax_count_spare_shares(const axil_model *model);

/* The room for the self-events of so many connections or instances, in one copy. */
ax_need ax_self_event_need(const axil_model *model, ax_factor cause, double n_shares);

#endif
