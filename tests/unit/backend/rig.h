/* A group of branched cells with every kind of stored number, on the multicore back end or, if
 * AXIL_TEST_BACKEND is "gpu", on the plug-in's. */
#ifndef AX_TESTS_BACKEND_RIG_H
#define AX_TESTS_BACKEND_RIG_H

#include "backend/backend.h"
#include "mechanisms/mechanism.h"

enum { N_CELLS = 151, N_NODES = 23, N_STEPS = 4, PROBES_PER_CELL = 3 * N_NODES + 3 };

/* Every node has a "mixer", a target with two connections, and the root a "follower". */
enum { MIXER, FOLLOWER };
enum { MIXTURE, DIGITS, COPY_OF_V }; /* The mixer's two states, and its output. */

typedef struct cell {
    ax_lowered_cell lowered;
    int32_t parent[N_NODES], nodes[N_NODES];
    double axial_uS[N_NODES], capacitance_nF[N_NODES], leak_uS[N_NODES], drive_nA[N_NODES];
    double gain[N_NODES], reversal_mV[N_NODES], inside_mM[N_NODES];
    ax_values gains;
    ax_node_field fields[AX_FIELDS_PER_ION];
    ax_observable pointee;
    ax_instances instances[2];
} cell;

typedef struct rig {
    const ax_backend *backend;
    ax_mechanism own[2]; /* The settings', which the cells do not refer to. */
    const ax_mechanism *by_id[2];
    double global;
    cell *cells[N_CELLS];
    const ax_lowered_cell *lowered[N_CELLS];
    ax_stream_keys keys[N_CELLS];
    int32_t first_kept[N_CELLS * N_NODES + 1];
    ax_probe probes[N_CELLS * PROBES_PER_CELL];
    ax_group_spec spec;
    ax_backend_context *context;
    ax_backend_group *group;
    ax_group_layout layout;
    ax_backend_failure failure;
    int64_t step;
} rig;

/* A seed for each cell's numbers. With one that is 0 or negative, all its nodes are alike. */
rig *create_rig(const int *seeds, double global);
void destroy_rig(rig *r);

/* Replaces the cells whose seeds differ, and frees the old ones. */
void update_rig(rig *r, const int *old_seeds, const int *seeds);

ax_period_results reset_rig(rig *r);
/* N_STEPS steps of 1 ms, which begin with an event on the target's second connection unless the
 * target is -1. */
ax_period_results run_rig(rig *r, int32_t target);

#define MUST(r, call, ...)                                                                         \
    ck_assert_msg((r)->backend->call(__VA_ARGS__, &(r)->failure), "%s", (r)->failure.message)

#endif
