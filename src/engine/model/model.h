/* A compiled model: every name resolved and every cell type lowered. Simulations share it and
 * never change it. Nothing here depends on dt, threads or the back end. */
#ifndef AX_ENGINE_MODEL_H
#define AX_ENGINE_MODEL_H

#include <stdatomic.h>
#include <stddef.h>

#include "backend/lowered.h"
#include "engine/description/description.h"
#include "engine/model/demand.h"
#include "mechanisms/catalogue.h"

typedef struct ax_cell_type {
    const char *name;
    ax_lowered_cell lowered;
    int32_t n_compartments;
    int32_t subdivide;             /* Its segments for each that the model file gives it. */
    const int32_t *detector_label; /* For each detector, then each emitter: an AXIL_DETECTORS. */
    const struct ax_cell_naming *naming; /* Sections and labels, for people. */
    const struct ax_membrane *membrane;
    const double *axial_uS_of_copy; /* By copy and node, where an ensemble varies Ra; or NULL. */
} ax_cell_type;

/* Writes a node's site, such as "dend[3](0.25)". */
void ax_cell_type_name_node(const ax_cell_type *type, int32_t node, char *text, size_t capacity);

/* Simulated cells are numbered through the populations, and so are sources of spikes: each cell
 * has one source for every detector label in its population, and a given train has one. Sources
 * therefore sort by population name, cell and detector label. */
typedef struct ax_population {
    const char *name;
    int32_t count;
    int32_t n_cell_types; /* Cycled; zero for given spike trains. */
    const int32_t *cell_types;
    int32_t first_cell;
    int32_t first_source, sources_per_cell;
    const int32_t *detector_labels; /* sources_per_cell rising AXIL_DETECTORS; NULL for trains. */
    int64_t n_given_spikes;
    const struct ax_generator *generator; /* NULL for cells, and for given spikes. */
    /* By copy, where those have other trains; or NULL. They replace given spikes too. */
    const struct ax_generator *of_copy;
    const struct ax_positions *positions; /* NULL if it has none. */
} ax_population;

/* The targets behind a placed label's sites. Merged synapses share one. */
typedef struct ax_sites {
    int32_t count;
    const int32_t *target;
} ax_sites;

/* An edge file, stably sorted by cell and checked against both populations. */
typedef struct ax_edges {
    const int64_t *first; /* Cell c has edges first[c] to first[c + 1] - 1. */
    const int32_t *source;
    const int32_t *site; /* This and the next two are NULL without their column. */
    const double *weight, *delay_ms;
    const int32_t *row; /* Each edge's in the file; NULL if those were in this order. */
} ax_edges;

/* How each connection draws its site. */
typedef struct ax_site_choice {
    uint64_t key;
    int32_t n_weights;         /* Zero: all sites are equally likely. */
    const double *share_up_to; /* For each site: its chance and that of those before it. */
    const int32_t *guide;      /* guide[k] is the lowest site for a draw of k / n_weights. */
} ax_site_choice;

typedef struct ax_projection {
    int32_t from, to; /* Populations. */
    const char *target_label;
    /* For each entry of the populations' cell_types; one zero for given trains. */
    const int32_t *source_offset; /* Which of a cell's sources_per_cell it is. */
    const ax_sites *sites;        /* Never empty for a cell that gets a connection. */
    ax_rule rule;
    int32_t shift; /* From 0 to the count of `to`, less one. */
    ax_edges edges;
    const struct ax_random_rule *random; /* NULL for the rules that draw nothing. */
    double weight, delay_ms;
    const struct ax_distribution *drawn_weight, *drawn_delay; /* NULL, or in place of those. */
    const ax_site_choice *site_choice;                        /* NULL: sites are not drawn. */
    const double *weight_of_copy; /* NULL unless an ensemble varies it. */
    bool copies_scale;            /* Those are factors. */
    /* An estimate where the count is by chance, but zero only if there are none. */
    int64_t n_connections;
    double n_sure_connections; /* It will not make fewer. */
    double min_delay_ms; /* A lower bound where delays are drawn. Infinite without connections. */
} ax_projection;

static inline bool ax_count_is_by_chance(const ax_projection *projection)
{
    return projection->rule == AX_RULE_PROBABILITY || projection->rule == AX_RULE_DISTANCE;
}

static inline double ax_weight_in_copy(const ax_projection *projection, double weight, int32_t copy)
{
    if (!projection->weight_of_copy)
        return weight;
    double own = projection->weight_of_copy[copy];
    return projection->copies_scale ? own * weight + 0.0 : own; /* No file gives -0. */
}

typedef struct ax_given_spike {
    double time_ms;
    int32_t source;
} ax_given_spike;

typedef enum {
    AX_UNCHANGING,
    AX_CM,        /* At the node `index`. */
    AX_ION_VALUE, /* The initial value of the field `column` at the node `index`. */
    AX_PARAMETER, /* `column` of a mechanism, in the instance `index` or, for a leak, that node. */
    AX_GLOBAL     /* `column` of a mechanism. */
} ax_constant_kind;

/* Names a value that stays as it is during a run, and that a simulation may change in between. */
typedef struct ax_constant {
    ax_constant_kind kind;
    int32_t mechanism_id, column, index;
} ax_constant;

typedef struct ax_trace {
    const char *record, *name; /* Its key in the file, and that with any copy's index. */
    const char *variable;
    const char *unit; /* NULL if it has none. */
    int32_t cell;     /* Among all simulated cells. */
    int32_t copy;
    bool is_constant;
    double constant;
    ax_constant source; /* Of the constant. */
    ax_observable observable;
} ax_trace;

struct axil_model {
    atomic_int references;
    ax_arena arena;
    int32_t n_worker_arenas; /* Cell types are compiled in parallel. */
    ax_arena *worker_arenas;
    ax_warnings warnings;
    double load_seconds;
    ax_demand demand;

    ax_catalogue catalogue;
    /* By id; NULL where no simulated cell has an instance. */
    const ax_mechanism *const *used_mechanisms;
    int32_t n_files;
    const char *const *files; /* Every file that was read, once. */

    ax_run_settings run;
    int32_t n_cell_types, n_populations, n_projections, n_traces, n_detector_labels;
    const ax_cell_type *cell_types;
    const ax_population *populations; /* Sorted by name, as strcmp does. */
    const ax_projection *projections;
    const ax_trace *traces;
    const char *const *detector_labels; /* Sorted likewise. */
    int64_t n_given_spikes;
    const ax_given_spike *given_spikes; /* By time, then source. */

    int32_t n_drives, n_junction_sets;
    const struct ax_drive *drives;
    const int32_t *first_drive; /* By population: that of its list, or -1. */
    const struct ax_junction_set *junction_sets;
    const struct ax_coupling *coupling; /* NULL without junctions. */
    /* By cell: the lowest cell that gap junctions couple it to, through any others; its own number
     * if there is none lower. NULL without junctions. */
    const int32_t *first_coupled_cell;
    int32_t n_monitors, n_stimuli;
    const struct ax_monitor *monitors;
    const struct ax_stimulus *stimuli;
    int64_t n_wave_values;
    const double *waves;                      /* The stimuli's, one after another. */
    const struct ax_fingerprint *fingerprint; /* What a checkpoint knows its model by. */

    const struct ax_ensemble *ensemble; /* NULL if there is none. */
    int32_t n_copies; /* 1 without one. Only the traces are counted over them all. */

    int32_t n_cells, n_sources;
    int64_t n_compartments;
    int64_t n_connections;       /* The sum of the projections', so possibly an estimate. */
    double min_emitter_delay_ms; /* Of the connections from a net_event; infinite without any. */
};

const axil_model *ax_model_retain(const axil_model *model);

static inline const ax_cell_type *ax_type_of(const axil_model *model,
                                             const ax_population *population, int32_t index)
{
    return &model->cell_types[population->cell_types[index % population->n_cell_types]];
}

/* Those that take one entry of its cell_types. */
static inline int64_t ax_count_cells_of_entry(const ax_population *population, int32_t entry)
{
    return (population->count + (int64_t)population->n_cell_types - 1 - entry) /
           population->n_cell_types;
}

typedef struct ax_cell_ref {
    int32_t population, index, copy;
} ax_cell_ref;

/* In place of a copy. */
enum { AX_EVERY_COPY = -1 };

static inline const ax_cell_type *ax_type_of_cell(const axil_model *model, ax_cell_ref cell)
{
    return ax_type_of(model, &model->populations[cell.population], cell.index);
}

/* The same in every copy. */
static inline int32_t ax_number_of_cell(const axil_model *model, ax_cell_ref cell)
{
    return model->populations[cell.population].first_cell + cell.index;
}

/* A serial counts the copies too, as the innermost index. Sources of spikes have them as well. */
static inline int32_t ax_serial_of_cell(const axil_model *model, ax_cell_ref cell)
{
    return ax_number_of_cell(model, cell) * model->n_copies + cell.copy;
}

static inline int32_t ax_count_serials(const axil_model *model)
{
    return model->n_cells * model->n_copies;
}

/* The cell must exist. The first gives it in copy 0. */
ax_cell_ref ax_cell_of_number(const axil_model *model, int32_t number);
ax_cell_ref ax_cell_of_serial(const axil_model *model, int32_t serial);

#endif
