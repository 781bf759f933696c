/* Lays out a tile's live fields. */
#include "backend/multicore/build.h"

static bool build_field(const ax_tile_builder *builder, ax_tile *tile, int32_t number,
                        double **next_sum)
{
    int64_t n_slots = ax_slots_with_spare_row(tile);
    ax_tile_field *field = &tile->fields[number];
    field->values = ax_field_is_sum(number) ? *next_sum : ax_new_vectors(builder, n_slots);
    if (!field->values)
        return false;
    if (ax_field_is_sum(number))
        *next_sum += n_slots;
    ax_fill_field(builder->plan, number, n_slots, field->values);
    return ax_keep_column(builder, field->values, n_slots, &field->initial);
}

bool ax_build_fields(const ax_tile_builder *builder, ax_tile *tile)
{
    const bool *is_live = builder->plan->is_live;
    for (int32_t f = 0; f < builder->plan->settings->n_fields; f++) {
        if (is_live[f])
            tile->n_fields = f + 1;
        if (is_live[f] && ax_field_is_sum(f))
            tile->n_summed += ax_slots_with_spare_row(tile);
    }
    tile->fields = AX_NEW(builder->kept, ax_tile_field, tile->n_fields);
    double *next_sum = tile->sums = ax_new_vectors(builder, tile->n_summed);
    if (!tile->fields || !tile->sums)
        return false;
    for (int32_t f = 0; f < tile->n_fields; f++)
        if (is_live[f] && !build_field(builder, tile, f, &next_sum))
            return false;
    return true;
}
