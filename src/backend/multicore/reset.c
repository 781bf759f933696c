/* Removes every trace of an earlier run from a tile. */
#include <string.h>

#include "backend/multicore/tile.h"

static void reset_block(const ax_block *block)
{
    /* A POINTER may read these before their own mechanism's INITIAL has run. */
    size_t column_bytes = (size_t)block->n_positions * sizeof(double);
    memset(block->states, 0, (size_t)block->n_states * column_bytes);
    if (block->outputs)
        memset(block->outputs, 0, (size_t)block->n_outputs * column_bytes);
    for (int32_t position = 0; block->mail && position < block->n_positions; position++)
        ax_mailbox_clear(block->mail, position);
}

void ax_reset_tile(ax_tile *tile, double v_init_mV)
{
    int64_t n_slots = ax_slots_with_spare_row(tile);
    for (int64_t slot = 0; slot < n_slots; slot++)
        tile->v_mV[slot] = v_init_mV;
    for (const ax_tile_field *field = tile->fields; field < tile->fields + tile->n_fields; field++)
        for (int64_t slot = 0; field->values && slot < n_slots; slot++)
            field->values[slot] = field->initial.values[slot & field->initial.position_mask];
    for (int32_t b = 0; b < tile->n_blocks; b++)
        reset_block(&tile->blocks[b]);
    for (int32_t i = 0; i < tile->n_detectors; i++)
        tile->detectors[i].is_above = false;
}
