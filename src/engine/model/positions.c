#include "engine/model/positions.h"

#include "engine/connectivity/space.h"
#include "engine/connectivity/stream.h"

/* x runs fastest. */
static ax_position on_grid(const ax_positions_spec *spec, int32_t cell)
{
    ax_position at = spec->origin;
    for (int axis = 0; axis < 3; axis++) {
        at.um[axis] += (cell % spec->grid[axis]) * spec->spacing.um[axis];
        cell /= spec->grid[axis];
    }
    return at;
}

static ax_position in_box(const ax_positions_spec *spec, uint64_t key, int32_t cell)
{
    ax_stream stream = ax_stream_of(key, cell);
    ax_position at = spec->corners[0];
    for (int axis = 0; axis < 3; axis++)
        at.um[axis] += ax_draw_share(&stream) * (spec->corners[1].um[axis] - at.um[axis]);
    return at;
}

axil_status ax_compile_positions(const ax_compiler *compiler, const ax_population_spec *spec,
                                 const ax_positions **out)
{
    const ax_positions_spec *given = spec->positions;
    if (!given)
        return AXIL_OK;
    axil_model *model = compiler->model;
    AX_TRY(
        ax_demand_memory(compiler, (ax_need){AX_IN_MODEL,
                                             {spec->count, spec->where, "count"},
                                             spec->count,
                                             "positions",
                                             .bytes = (double)spec->count * sizeof(ax_position)}));
    ax_positions *positions = AX_NEW(&model->arena, ax_positions, 1);
    ax_space *space = AX_NEW(&model->arena, ax_space, 1);
    ax_position *at = AX_NEW(&model->arena, ax_position, spec->count);
    if (!positions || !space || !at)
        return ax_out_of_memory(compiler->err);
    uint64_t key = ax_stream_key(model->run.seed, AX_FOR_POSITIONS, ax_number_of_name(spec->name));
    for (int32_t cell = 0; cell < spec->count; cell++) {
        if (given->layout == AX_AS_LISTED)
            at[cell] = given->listed[cell];
        else
            at[cell] =
                given->layout == AX_ON_GRID ? on_grid(given, cell) : in_box(given, key, cell);
    }
    *positions = (ax_positions){at, space};
    *out = positions;
    return AXIL_OK;
}
