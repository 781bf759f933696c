/* A cell as back ends see it: a tree of nodes, with no names, sections or geometry. */
#ifndef AX_BACKEND_LOWERED_H
#define AX_BACKEND_LOWERED_H

#include <stdbool.h>
#include <stdint.h>

struct ax_mechanism;

/* One value for each instance or, if `each` is NULL, `all` for every one. */
typedef struct ax_values {
    const double *each;
    double all;
} ax_values;

static inline double ax_value_at(ax_values values, int32_t instance)
{
    return values.each ? values.each[instance] : values.all;
}

/* A membrane current is worked out only for samples, so no POINTER can have one. */
enum { AX_VOLTAGE = -1, AX_FIELD = -2, AX_FIXED_VALUE = -3, AX_MEMBRANE_CURRENT = -4 };

/* Something in a cell that can be sampled or pointed to. */
typedef struct ax_observable {
    int32_t mechanism; /* Index into the cell's mechanisms, or one of the four above. */
    int32_t index;     /* The instance, or the node. */
    int32_t column;    /* As in ax_variable; or the number of a field that is live in the cell. */
    double value;      /* A fixed one, which no probe has and no POINTER writes. */
} ax_observable;

/* All instances of one mechanism in a cell, by node unless it is ordered. Currents at a node are
 * summed in this order. */
typedef struct ax_instances {
    const struct ax_mechanism *mechanism;
    int32_t count;
    int32_t first_target; /* Instance i is the cell's target first_target + i; -1 if none is. */
    const int32_t *node;
    /* From the mechanism's units to uS and nA: area_um2 / 100 for a density, 1 for a point, and
     * 0 for an instance that exists only to be recorded. */
    ax_values scale;
    const ax_values *parameters; /* As the mechanism lists them. */
    /* The mechanism's n_pointers for each instance. None that is written is a voltage. */
    const ax_observable *pointees;
    /* For each instance, its net_event's number among the cell's sources, or -1 if nothing takes
     * its spikes. NULL unless the mechanism emits. */
    const int32_t *source;
} ax_instances;

/* An ion's value at each node. It is live if it changes in this cell and something reads it, and
 * always if a mechanism here sets it. Otherwise it needs no array: readers get the initial value.
 */
typedef struct ax_node_field {
    bool is_live;
    ax_values initial; /* By node. */
} ax_node_field;

typedef struct ax_detector {
    int32_t node;
    double threshold_mV;
} ax_detector;

/* Works out what a cell does not keep, into three zeroed arrays that lie one after another. False
 * for lack of memory. */
typedef struct ax_membrane_source {
    bool (*fill)(const struct ax_membrane_source *source, double *values);
    const void *model, *type;
} ax_membrane_source;

/* Node 0 is the root, with parent -1 and no axial conductance. Elsewhere parent[i] < i and
 * axial_uS[i] is finite and positive. At least one node has capacitance. */
typedef struct ax_lowered_cell {
    int32_t n_nodes;
    int32_t height; /* The most nodes on the way from the root to a tip. */
    const int32_t *parent;
    const double *axial_uS; /* Between a node and its parent. */
    const double *capacitance_nF;
    /* Leaks never change, so they are no instances: a node loses leak_uS * v - leak_drive_nA. */
    const double *leak_uS, *leak_drive_nA;
    /* Where these three are NULL: a type of one cell would only double what a back end holds. */
    ax_membrane_source membrane_source;

    int32_t n_mechanisms;
    const ax_instances *mechanisms; /* By rising id; none is empty. */
    int32_t n_targets;
    const ax_node_field *fields; /* The settings' n_fields. */
    /* Sources of spikes are numbered through the detectors, then the emitting instances. */
    int32_t n_detectors, n_emitters;
    const ax_detector *detectors;
} ax_lowered_cell;

#endif
