/* A compiled mechanism: all that the engine and the back ends know about it. */
#ifndef AX_MECHANISMS_MECHANISM_H
#define AX_MECHANISMS_MECHANISM_H

#include <stdbool.h>
#include <stdint.h>

#include "mechanisms/kernels/phases.h"
#include "mechanisms/ranges.h"

/* Who supplies a parameter's value. */
typedef enum {
    AX_GIVEN,           /* The user. Only these have a name in model files. */
    AX_WAVE_SETTING,    /* The model: one of a played parameter's ax_wave_setting. */
    AX_DIAMETER,        /* The model: the segment's, in um. */
    AX_AREA,            /* The model: the node's in um2, or 100 where it has no membrane. */
    AX_INSTANCE_NUMBER, /* The model: the instance's index in its ax_instances. */
    AX_CELL_NUMBER,     /* The back end: the cell's number in its population. */
    AX_POPULATION_KEY,  /* The back end: a hash of that population's name. */
    AX_TRIAL            /* The back end: the cell's trial. */
} ax_parameter_role;

/* The number is 1 more than the waveform's place in the mechanism's `waves`, and 0 for none. */
typedef enum {
    AX_WAVE_NUMBER,
    AX_NOISE_SD,
    AX_NOISE_TAU,
    AX_WHITE_INTENSITY,
    AX_N_WAVE_SETTINGS
} ax_wave_setting;

/* Each element of an array is one, named like "rate[2]". */
typedef struct ax_parameter {
    const char *name;
    const char *alias; /* Another spelling, or NULL. */
    const char *unit;  /* As the file writes it, or NULL. */
    double default_value;
    ax_parameter_role role;
    ax_value_range range;
    /* A TABLE reads it, and NEURON may build that table from one instance's value for all. */
    bool is_tabulated;
    /* Zero unless it can follow a waveform. Without noise, there is only the first of them. */
    int32_t first_wave_setting;
    bool has_noise;
    const char *kept_value; /* A variable that only INITIAL works out from its waveform, or NULL. */
} ax_parameter;

static inline int ax_count_wave_settings(const ax_parameter *parameter)
{
    return parameter->has_noise ? AX_N_WAVE_SETTINGS : parameter->first_wave_setting > 0;
}

/* A value that the kernels work out. One of these hides a parameter of the same name. */
typedef struct ax_variable {
    const char *name, *unit;
    const char *alias; /* That of a played parameter, or NULL. */
    int32_t column;    /* Counted through the states, then the outputs. */
    bool is_state;     /* Declared in STATE. */
    bool is_fixed;     /* The kernels rely on its initial value, so no POINTER may write it. */
} ax_variable;

/* Where a column's value comes from. A state always counts as having a history. */
typedef enum { AX_HAS_HISTORY, AX_RENEWED_EACH_STEP, AX_SET_AT_START } ax_column_life;

/* What a checkpoint knows a state or an output by. */
typedef struct ax_column_identity {
    const char *name;
    ax_column_life life;
} ax_column_identity;

/* A field is a value at every node. Field number ion * AX_FIELDS_PER_ION + one of these. */
typedef enum {
    AX_REVERSAL, /* mV */
    AX_INSIDE,   /* mM */
    AX_OUTSIDE,  /* mM */
    AX_CURRENT,  /* mA/cm2. This and the next are sums, zeroed before each AX_CURRENTS phase. */
    AX_SLOPE,    /* The current's, in S/cm2. Crank-Nicolson needs it. */
    AX_FIELDS_PER_ION
} ax_ion_value;

static inline bool ax_field_is_sum(int32_t field)
{
    return field % AX_FIELDS_PER_ION >= AX_CURRENT;
}

/* A USEION statement. It decides where Nernst's equation applies, whatever the code does. */
typedef struct ax_ion_use {
    const char *name;
    double valence;         /* NaN if not given. */
    unsigned reads, writes; /* A bit for each ax_ion_value. */
} ax_ion_use;

/* A field that the kernels really use. Sums are written only by adding to them. */
typedef struct ax_link {
    int32_t ion; /* Among the mechanism's. */
    ax_ion_value value;
    bool is_read, is_written;
    int32_t field; /* Set by the catalogue. */
} ax_link;

typedef struct ax_pointer {
    const char *name;
    bool is_read, is_written; /* If neither, it need not be set. */
} ax_pointer;

/* A FUNCTION_TABLE, and the values that the model gives it. */
typedef struct ax_curve {
    const char *name;
    int32_t n_arguments; /* With more than one it can only be a constant. */
    bool is_used;
    int32_t n_points;    /* Zero until set; one is a constant. */
    const double *x, *y; /* x rises. */
} ax_curve;

/* A state under LONGITUDINAL_DIFFUSION. */
typedef struct ax_diffusion {
    int32_t column, link; /* It is an ion's concentration unless `link` is -1. */
    /* States that hold its COMPARTMENT, and its diffusion constant times its cross-section. */
    int32_t volume_column, rate_column;
} ax_diffusion;

typedef struct ax_conditions {
    double dt_ms, celsius;
    bool fits_rates;
} ax_conditions;

typedef struct ax_mechanism ax_mechanism;

/* Arithmetic that is done once, before a run. It is reached through pointers so that a plug-in
 * need not link the compiler. `scratch` has room for the mechanism's n_shared_scratch or n_scratch
 * doubles. */
typedef struct ax_setup_calls {
    /* Values that all instances share: those that follow from globals alone, and tables. */
    int64_t (*count_shared)(const ax_mechanism *mechanism);
    void (*fill_shared)(const ax_mechanism *mechanism, ax_conditions conditions, double *scratch,
                        double *shared);
    /* One instance's constants. A leak's first two are its conductance and its drive, which do not
     * depend on dt. */
    void (*derive)(const ax_mechanism *mechanism, ax_conditions conditions,
                   const double *parameters, double *scratch, double *constants);
} ax_setup_calls;

struct ax_mechanism {
    const char *name, *path;
    /* NULL unless it plays parameters. It is then a variant, for the cell types that play just
     * those, so that the others keep their speed and their bits. Namesakes have equal globals. */
    const char *variant_name;
    int32_t id; /* Its place in the catalogue, which is the order of every phase at a node. */

    bool is_point;      /* Currents are in nA, not mA/cm2. */
    bool is_artificial; /* A point that uses no membrane. */
    bool is_electrode; /* It has an ELECTRODE_CURRENT, so none of its currents is the membrane's. */
    bool is_given_train; /* The usual VecStim file. It has no kernels: given spikes replace it. */
    bool is_nothing;     /* SUFFIX nothing: functions for hoc, and nothing to insert. */
    bool is_linear;      /* Instances with equal parameters at one node can be one instance. */
    bool is_leak;        /* A density that is only a current conductance * v - drive, both fixed. */
    int32_t operations;  /* Roughly, for one instance and step. Guides layout, never results. */

    int32_t n_parameters, n_globals, n_variables, n_ions, n_links, n_pointers, n_curves;
    const ax_parameter *parameters, *globals;
    const ax_variable *variables;
    const ax_ion_use *ions;
    const ax_pointer *pointers;
    int32_t n_diffusions;
    const ax_diffusion *diffusions;
    /* The catalogue and the model fill these in, before any simulation sees them. */
    ax_link *links;
    double *global_values; /* As `globals`; their defaults at first. */
    ax_curve *curves;
    double *fit_parameters; /* As `parameters`: those that its fit is made for. */
    double *waves;          /* One after another, as kernels/wave.h describes them. */
    int32_t n_wave_values;

    /* Kernels see an instance as columns. Constants follow from the parameters. Outputs are
     * stored only where one is recorded or pointed to. AX_INITIAL and AX_BEFORE_INITIAL together
     * write every state and output before it is read. */
    int32_t n_constants, n_states, n_outputs, n_scratch;
    int32_t n_fitted; /* Functions of the voltage; see kernels/fit.h. */
    int64_t n_shared_scratch;
    const ax_column_identity *columns; /* The states, then the outputs. */
    uint64_t source_digest;            /* Of its file and those that it includes. */
    const ax_setup_calls *setup;
    const struct ax_setup_program *setup_program;

    bool receives_events; /* Its instances are targets, and it has an AX_RECEIVE kernel. */
    bool sends_to_itself; /* net_send, net_move or WATCH. */
    bool emits_spikes;    /* net_event. */
    bool can_fault;       /* Its kernels or its self-events can report an ax_fault_cause. */
    /* What a connection holds, the weight first. Zero if an event's weight is all it needs. Never
     * zero for a target that sends to itself. */
    int32_t n_connection_values;
    /* Its instances may see each other's work: it uses a POINTER, or is a point that sets an ion's
     * value. Its kernels then take a cell's instances one at a time, in the model's order. */
    bool is_ordered;
    bool keeps_to_itself[AX_N_PHASES]; /* That kernel does none of this, so needs no order. */
    /* In NET_RECEIVE. With this or the last, a cell takes its events one target at a time. */
    bool sets_voltage;
    bool exact_timing; /* Its kernels are for that, and for nothing else. */

    bool has_kernel[AX_N_PHASES];
    const char *kernels; /* Source, as kernels/kernel.h describes it. */
    uint64_t kernel_key; /* A hash of all that code depends on; it finds built-in kernels. */
};

/* Accepts the NULL that a back end's settings have for an absent mechanism. */
static inline bool ax_has_kernels(const ax_mechanism *mechanism)
{
    for (int phase = 0; mechanism && phase < AX_N_PHASES; phase++)
        if (mechanism->has_kernel[phase])
            return true;
    return false;
}

static inline const char *ax_unique_name(const ax_mechanism *mechanism)
{
    return mechanism->variant_name ? mechanism->variant_name : mechanism->name;
}

#endif
