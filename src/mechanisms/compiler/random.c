/* Random numbers, from streams that are functions of three ids and a count of picks. */
#include "mechanisms/compiler/functions.h"

/* A stream's slots. Until a file sets the ids, they are the cell, the instance, and the third
 * slot's value plus hashes of its own and its population's names. */
enum { PICKS, FIRST_ID, HAS_IDS = FIRST_ID + 3, WORK, MORE_WORK };

enum { MOST_DRAWS = 100000 };

static ax_id *slots_of(const ax_lowering *l, const ax_call *call)
{
    return &l->values[call->stream->slot];
}

/* FNV-1a of 32 bits, the size of an id. Another hash would change every model's draws. */
static double hash_of_names(const ax_lowering *l, const char *stream)
{
    const char *mechanism = l->unit->syntax->name ? l->unit->syntax->name : "";
    uint32_t hash = 2166136261U;
    for (const char *c = ax_join(l->unit, mechanism, stream); *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619U;
    return hash;
}

static void make_own_ids(ax_lowering *l, const char *stream, ax_id seed, ax_id ids[3])
{
    ids[0] = ax_supplied_parameter(l, AX_CELL_NUMBER);
    ids[1] = ax_supplied_parameter(l, AX_INSTANCE_NUMBER);
    ids[2] = ax_plus(l->graph, seed, ax_number(l->graph, hash_of_names(l, stream)));
    ids[2] = ax_plus(l->graph, ids[2], ax_supplied_parameter(l, AX_POPULATION_KEY));
}

static ax_id in_trial(ax_lowering *l, ax_id id)
{
    /* Odd, so that no two trials meet; and large, so that they pass between a file's own ids. */
    ax_id stride = ax_number(l->graph, 2654435761.0);
    return ax_plus(l->graph, id, ax_times(l->graph, ax_supplied_parameter(l, AX_TRIAL), stride));
}

ax_id ax_normal_of(ax_lowering *l, const char *stream, ax_id count)
{
    ax_id ids[3];
    make_own_ids(l, stream, AX_ZERO, ids);
    return AX_MAKE(l->graph, NORMAL, count, ids[0], ids[1], in_trial(l, ids[2]));
}

static ax_id pick_whole(ax_lowering *l, const ax_call *call)
{
    ax_graph *graph = l->graph;
    ax_id *slots = slots_of(l, call), ids[3];
    make_own_ids(l, call->stream->name, slots[FIRST_ID + 2], ids);
    ax_id has_ids = ax_number_as_mask(graph, slots[HAS_IDS]);
    for (int k = 0; k < 3; k++)
        ids[k] = AX_MAKE(graph, SELECT, has_ids, slots[FIRST_ID + k], ids[k]);
    ax_id whole = AX_MAKE(graph, RANDOM, slots[PICKS], ids[0], ids[1], in_trial(l, ids[2]));
    slots[PICKS] = ax_plus(graph, slots[PICKS], AX_ONE);
    return whole;
}

/* Between 0 and 1, and never either. */
static ax_id pick(ax_lowering *l, const ax_call *call)
{
    ax_id whole = ax_plus(l->graph, pick_whole(l, call), AX_ONE);
    return ax_times(l->graph, whole, ax_number(l->graph, 1 / 4294967297.0));
}

static void require_none_or_two(ax_lowering *l, const ax_call *call)
{
    if (call->n_values == 1)
        ax_reject(l->unit, call->syntax->place, "%s takes its stream, and no values or two",
                  call->syntax->name);
}

static ax_id pick_uniform(ax_lowering *l, const ax_call *call)
{
    require_none_or_two(l, call);
    ax_id share = pick(l, call);
    if (call->n_values == 0)
        return share;
    ax_id width = ax_minus(l->graph, call->x[1], call->x[0]);
    return ax_plus(l->graph, call->x[0], ax_times(l->graph, share, width));
}

static ax_id pick_exponential(ax_lowering *l, const ax_call *call)
{
    ax_id unit = AX_MAKE(l->graph, NEGATE, AX_MAKE(l->graph, LOG, pick(l, call)));
    return ax_times(l->graph, unit, call->n_values > 0 ? call->x[0] : AX_ONE);
}

static ax_id pick_signed(ax_lowering *l, const ax_call *call)
{
    ax_id share = pick(l, call);
    return ax_minus(l->graph, ax_plus(l->graph, share, share), AX_ONE);
}

static ax_id try_point_in_circle(ax_lowering *l, const void *code)
{
    ax_id x = pick_signed(l, code), y = pick_signed(l, code), *slots = slots_of(l, code);
    ax_id x_squared = ax_times(l->graph, x, x);
    slots[WORK] = x;
    slots[MORE_WORK] = ax_plus(l->graph, x_squared, ax_times(l->graph, y, y));
    return ax_below(l->graph, AX_ONE, slots[MORE_WORK]);
}

/* The polar method, as in NEURON. */
static ax_id pick_normal(ax_lowering *l, const ax_call *call)
{
    require_none_or_two(l, call);
    ax_graph *graph = l->graph;
    ax_id *slots = slots_of(l, call);
    ax_lower_loop(l, AX_TRUE, (ax_loop){try_point_in_circle, call, MOST_DRAWS, AX_NO_FAULT});
    ax_id x = slots[WORK], square = slots[MORE_WORK], logarithm = AX_MAKE(graph, LOG, square);
    slots[WORK] = slots[MORE_WORK] = AX_ZERO;
    ax_id stretch = ax_over(graph, ax_times(graph, logarithm, ax_number(graph, -2)), square);
    ax_id unit = ax_times(graph, x, AX_MAKE(graph, SQRT, stretch));
    return call->n_values == 0 ? unit
                               : ax_plus(graph, call->x[0], ax_times(graph, unit, call->x[1]));
}

static ax_id try_one_more_arrival(ax_lowering *l, const void *code)
{
    const ax_call *call = code;
    ax_id wait = AX_MAKE(l->graph, LOG, pick(l, call)), *slots = slots_of(l, call);
    slots[WORK] = ax_minus(l->graph, slots[WORK], wait);
    ax_id is_in_time = ax_below(l->graph, slots[WORK], call->x[0]);
    slots[MORE_WORK] = ax_plus(l->graph, slots[MORE_WORK], ax_mask_as_number(l->graph, is_in_time));
    return is_in_time;
}

static ax_id pick_poisson(ax_lowering *l, const ax_call *call)
{
    ax_id *slots = slots_of(l, call);
    ax_lower_loop(l, AX_TRUE, (ax_loop){try_one_more_arrival, call, MOST_DRAWS, AX_ENDLESS_LOOP});
    ax_id count = slots[MORE_WORK];
    slots[WORK] = slots[MORE_WORK] = AX_ZERO;
    return count;
}

static ax_id set_sequence(ax_lowering *l, const ax_call *call)
{
    ax_id picks = AX_MAKE(l->graph, TRUNCATE, call->x[0]);
    slots_of(l, call)[PICKS] = AX_MAKE(l->graph, MAX, picks, AX_ZERO);
    return AX_ZERO;
}

static ax_id set_ids(ax_lowering *l, const ax_call *call)
{
    for (int k = 0; k < 3; k++)
        slots_of(l, call)[FIRST_ID + k] = call->x[k];
    slots_of(l, call)[HAS_IDS] = AX_ONE;
    return AX_ZERO;
}

/* NEURON's instances share one old stream, so they differ whatever the seed. Ours do too. */
static ax_id set_seed(ax_lowering *l, const ax_call *call)
{
    slots_of(l, call)[FIRST_ID + 2] = AX_MAKE(l->graph, TRUNCATE, call->x[0]);
    return AX_ZERO;
}

const ax_function ax_random_functions[] = {
    {"random_ipick", pick_whole, 1, 1, AX_TAKES_STREAM, AX_OP_NONE},
    {"random_dpick", pick, 1, 1, AX_TAKES_STREAM, AX_OP_NONE},
    {"random_uniform", pick_uniform, 1, 3, AX_TAKES_STREAM, AX_OP_NONE},
    {"random_negexp", pick_exponential, 1, 2, AX_TAKES_STREAM, AX_OP_NONE},
    {"random_normal", pick_normal, 1, 3, AX_TAKES_STREAM, AX_OP_NONE},
    {"random_setseq", set_sequence, 2, 2, AX_TAKES_STREAM, AX_OP_NONE},
    {"random_setids", set_ids, 4, 4, AX_TAKES_STREAM, AX_OP_NONE},
    {"scop_random", pick, 0, 0, AX_USES_OLD_STREAM, AX_OP_NONE},
    {"exprand", pick_exponential, 1, 1, AX_USES_OLD_STREAM, AX_OP_NONE},
    {"normrand", pick_normal, 2, 2, AX_USES_OLD_STREAM, AX_OP_NONE},
    {"poisrand", pick_poisson, 1, 1, AX_USES_OLD_STREAM, AX_OP_NONE},
    {"set_seed", set_seed, 1, 1, AX_USES_OLD_STREAM, AX_OP_NONE},
    {"setseed", set_seed, 1, 1, AX_USES_OLD_STREAM, AX_OP_NONE},
    {0},
};
