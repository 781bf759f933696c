/* A model file as plain structs, with defaults filled in. Reading checks form and range;
 * compiling (engine/model) resolves names. Each `where` is the item's path in the file, such as
 * "cells.tree.paint[2]", and messages read "<origin>: <where>.<key>: <cause>". */
#ifndef AX_ENGINE_DESCRIPTION_H
#define AX_ENGINE_DESCRIPTION_H

#include <stdbool.h>
#include <stdint.h>

#include "engine/morphology/morphology.h"
#include "support/error.h"
#include "support/memory.h"

enum { AX_MOST_SEGMENTS = 32767 }; /* In one section; NEURON's limit. */
enum { AX_USUAL_SELF_EVENT_ROOM = 4 };

typedef struct ax_run_settings {
    double tstop_ms, dt_ms, celsius, v_init_mV;
    double sample_ms;  /* Zero: every step. */
    double v_limit_mV; /* A voltage beyond this, of either sign, fails the run. */
    bool crank_nicolson, exact_timing, single_precision, use_tables, fits_rates, merge_synapses;
    int32_t self_event_room; /* How many events an instance may have on their way to itself. */
    int32_t subdivide;       /* Odd, so that the middle of a segment stays the middle of one. */
    uint64_t seed;
    int32_t trial; /* Selects other generated trains and noise, in the same network. */
} ax_run_settings;

/* "dend[3]" is {"dend", 3}. Without an index it is -1: a whole region, or "all". */
typedef struct ax_section_name {
    const char *region;
    int32_t index;
} ax_section_name;

typedef struct ax_region_spec {
    int32_t count;
    const ax_section_name *names;
} ax_region_spec;

typedef struct ax_site_spec {
    ax_section_name section; /* A missing index is read as 0. */
    double x;
} ax_site_spec;

/* What a record reads, or a POINTER aims at. */
typedef struct ax_variable_spec {
    const char *where, *name;
    const char *of; /* A label, or NULL. */
    int32_t site;
    ax_site_spec at; /* With neither `of` nor a region here, a POINTER's own segment. */
} ax_variable_spec;

typedef struct ax_formula_spec {
    const char *where;
    const struct ax_formula *parsed;
} ax_formula_spec;

/* A number for each segment of a paint's region. */
typedef struct ax_each_spec {
    const char *where;
    const double *numbers;
} ax_each_spec;

typedef enum {
    AX_SET_TO_NUMBER,
    AX_SET_TO_FORMULA,
    AX_SET_TO_EACH,
    AX_SET_TO_LIST,
    AX_SET_TO_VARIABLE,
    AX_SET_TO_CURVE,
    AX_SET_TO_WAVEFORM
} ax_setting_kind;

typedef struct ax_setting {
    const char *name;
    ax_setting_kind kind;
    int32_t count; /* Of a list's elements, a region's segments or a curve's points. */
    union {
        double value;
        const ax_formula_spec *formula;
        const ax_each_spec *each;
        const double *numbers; /* A list; or all of a curve's x, which rise, and then its y. */
        const ax_variable_spec *variable;
        struct ax_played *played;
    };
} ax_setting;

typedef struct ax_settings {
    int32_t count;
    const ax_setting *items;
} ax_settings;

typedef struct ax_section_spec {
    const char *where;
    ax_section_name name; /* A missing index is read as 0. */
    double length_um, diameter_um[2];
    int32_t n_points;
    const ax_point *points;     /* NULL, or in place of the length and the diameters. */
    const double *diameters_um; /* NULL, or n_segments in place of diameter_um. */
    bool has_parent;
    ax_site_spec parent;
    int32_t n_segments; /* Zero: by the morphology's rule. */
} ax_section_spec;

typedef enum { AX_BY_MAX_LENGTH, AX_BY_CHUNK, AX_BY_D_LAMBDA } ax_segment_rule;

typedef struct ax_morphology_spec {
    const char *where; /* NULL if the cell type has none. */
    const char *file;  /* Ready to open; NULL if there is none. */
    ax_region_spec drop;
    int32_t n_sections;
    const ax_section_spec *sections;
    ax_segment_rule segment_rule;
    double segment_rule_value;
} ax_morphology_spec;

/* A member of `insert` or of `globals`. */
typedef struct ax_mechanism_spec {
    const char *mechanism;
    ax_settings parameters;
} ax_mechanism_spec;

typedef struct ax_paint_spec {
    const char *where;
    ax_region_spec on;
    ax_setting cm;    /* Without a name if it is not given. */
    double Ra_ohm_cm; /* NaN: not given. */
    int32_t n_inserts;
    const ax_mechanism_spec *inserts;
    ax_settings ions;
} ax_paint_spec;

typedef struct ax_place_spec {
    const char *where, *label;
    int32_t n_sites;
    const ax_site_spec *sites; /* NULL: spread over the region. */
    ax_region_spec spread;     /* If this is empty too, there is no `at`, and one instance. */
    const char *mechanism;     /* NULL: a detector, which has one site. */
    ax_settings parameters;
    double threshold_mV;
} ax_place_spec;

static inline bool ax_has_sites(const ax_place_spec *place)
{
    return place->sites || place->spread.count > 0;
}

typedef struct ax_cell_spec {
    const char *where, *name;
    ax_morphology_spec morphology;
    const struct ax_point_spec *point; /* NULL, or in place of the morphology. */
    int32_t n_paints, n_places;
    const ax_paint_spec *paints;
    const ax_place_spec *places;
    struct ax_played *played;              /* A list of its settings that are waveforms. */
    const struct ax_variation *variations; /* A list; NULL if nothing varies. */
} ax_cell_spec;

typedef struct ax_spike_spec {
    double time_ms; /* Not negative. */
    int32_t cell;   /* Below the population's count. */
} ax_spike_spec;

typedef struct ax_population_spec {
    const char *where, *name;
    int32_t count;
    int32_t n_cell_types; /* Zero: given spike trains. */
    const char *const *cell_types;
    int64_t n_spikes;
    const ax_spike_spec *spikes;          /* In any order; from the model file or its CSV file. */
    const struct ax_generator *generator; /* NULL, or in place of the spikes. */
    const struct ax_positions_spec *positions; /* NULL: not given. */
    const struct ax_population_spec *of_copy;  /* NULL unless an ensemble varies its trains. */
} ax_population_spec;

typedef enum {
    AX_RULE_ALL,
    AX_RULE_ONE_TO_ONE,
    AX_RULE_SHIFT,
    AX_RULE_EDGES,
    AX_RULE_IN_DEGREE,
    AX_RULE_PROBABILITY,
    AX_RULE_DISTANCE
} ax_rule;

/* The rows of an edge file, in its order. Indices and delays are not negative. */
typedef struct ax_edge_table {
    const char *file;
    int64_t count;
    const int32_t *line; /* For messages. NULL for a table in memory, whose name is `file`. */
    const int32_t *source, *cell;
    const int32_t *site;             /* This and the next two are NULL without their column. */
    const double *weight, *delay_ms; /* Then the projection has its own. */
} ax_edge_table;

typedef struct ax_projection_spec {
    const char *where, *from, *to, *target;
    const char *detector; /* NULL: not given. */
    ax_rule rule;
    int64_t shift;
    ax_edge_table edges;
    const struct ax_random_rule *random; /* NULL for the rules that draw nothing. */
    double weight, delay_ms;             /* NaN where they are drawn, or only in the edge table. */
    const struct ax_distribution *drawn_weight, *drawn_delay; /* NULL unless they are drawn. */
    bool draws_sites;
    int32_t n_site_weights; /* Zero: all sites are equally likely. */
    const double *site_weights;
    const double *weight_of_copy; /* NULL unless an ensemble varies it. */
    bool copies_scale;            /* Those are factors. */
} ax_projection_spec;

typedef struct ax_record_spec {
    const char *name, *population;
    int32_t cell;
    ax_variable_spec variable;
} ax_record_spec;

/* Everything is in the order of the file, and lives in the arena. */
typedef struct ax_description {
    ax_arena arena;
    const char *origin; /* The file's path, or "model text". */
    ax_run_settings run;
    int32_t n_mechanism_paths, n_globals, n_cells, n_populations, n_projections, n_records;
    const char *const *mechanism_paths; /* Ready to open. */
    const ax_mechanism_spec *globals;
    const ax_cell_spec *cells;
    const ax_population_spec *populations;
    const ax_projection_spec *projections;
    const ax_record_spec *records;
    int32_t n_drives, n_junction_sets;
    const struct ax_drive_spec *drives;
    const struct ax_junction_spec *junction_sets;
    int32_t n_monitors, n_stimuli;
    const struct ax_monitor_entry *monitors;
    const struct ax_stimulus_entry *stimuli;
    const struct ax_ensemble_spec *ensemble;  /* NULL if there is none. */
    const struct ax_table_file *table_files;  /* Every file that ax_read_table read. */
    const struct ax_fingerprint *fingerprint; /* What a checkpoint knows the file by. */
} ax_description;

/* Reads JSON text and the tables that it names. `folder` and `options` may be NULL; the options'
 * tables must outlive the result. The caller releases out->arena, also after a failure. */
axil_status ax_description_read(const char *json, const char *origin, const char *folder,
                                const axil_model_options *options, ax_description *out,
                                ax_warnings *warnings, axil_error **err);

#endif
