/* Adds up the memory that a model asks for, so that one which cannot fit is refused before it is
 * built, by the key that asks for most. Every figure is a lower bound, so no other model is. */
#ifndef AX_ENGINE_MODEL_DEMAND_H
#define AX_ENGINE_MODEL_DEMAND_H

#include <stdbool.h>

#include "support/error.h"

typedef enum {
    AX_IN_MODEL,      /* Every rank holds all of it. */
    AX_IN_LOADING,    /* The same, until the model is compiled. */
    AX_IN_SIMULATION, /* The ranks share it. */
    AX_IN_SETUP,      /* One rank holds it, and only for a while. */
    AX_IN_RESERVE,    /* As in a simulation, but it may never be touched. */
    AX_N_HOLDERS
} ax_holder;

/* A key of the model file, and the size that it gives. A need is a product of such sizes. */
typedef struct ax_factor {
    double size;
    const char *where, *key;
} ax_factor;

static inline ax_factor ax_larger_factor(ax_factor one, ax_factor other)
{
    return other.size > one.size ? other : one;
}

typedef struct ax_need {
    ax_holder holder;
    ax_factor cause;
    double count;
    const char *things; /* What is counted, such as "cells". */
    double bytes;
    bool is_for_each_copy; /* Both numbers are then those of one. */
} ax_need;

enum { AX_CAUSE_BYTES = 256 };

typedef struct ax_held {
    double bytes, largest_bytes;
    char cause[AX_CAUSE_BYTES]; /* Of the largest need. */
} ax_held;

typedef struct ax_demand {
    const char *origin; /* As the description's. */
    ax_held by[AX_N_HOLDERS];
} ax_demand;

struct ax_compiler;

/* Before the memory is taken: adds the need to the model's, and checks them. */
axil_status ax_demand_memory(const struct ax_compiler *compiler, ax_need need);

/* The same check, for a need that soon ends or is required later. */
axil_status ax_foresee_memory(const struct ax_compiler *compiler, ax_need need);

/* Without ranks, only the model has to fit. Messages begin with the key. */
axil_status ax_check_demand(const ax_demand *demand, int64_t n_ranks, axil_error **err);

/* A model can pass that check and still not fit. If memory ran out, and the model's needs are a
 * fair share of it, this replaces the error with a refusal. It passes any other status on. */
axil_status ax_explain_shortage(const ax_demand *demand, int64_t n_ranks, axil_status status,
                                axil_error **err);

#endif
