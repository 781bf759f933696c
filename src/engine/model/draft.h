/* A cell type while it is compiled, and the passes that compile it, in their order. Messages
 * begin with a path in the model file; the caller adds the file's name. */
#ifndef AX_ENGINE_MODEL_DRAFT_H
#define AX_ENGINE_MODEL_DRAFT_H

#include "engine/model/distances.h"
#include "engine/model/membrane.h"
#include "engine/model/names.h"
#include "engine/model/naming.h"
#include "engine/model/parameters.h"
#include "engine/morphology/geometry.h"

/* Limits that turn a slip of the pen into a message before it exhausts memory. */
enum { AX_MAX_NODES_PER_CELL = 100000000, AX_MAX_SITES_PER_CELL = 100000000 };

typedef struct ax_site {
    int32_t section;
    double x;
} ax_site;

typedef struct ax_segment {
    int32_t section, index;
} ax_segment;

typedef struct ax_draft_section {
    ax_section shape;
    const ax_section_spec *spec; /* NULL for a section of the file. */
    double length_um;
    ax_site anchor;    /* The site that x = 0 stands for. Its own x is 0 only on the root. */
    int32_t selection; /* The last selection that took it. */

    ax_draft_value cm_uF_per_cm2;
    double Ra_ohm_cm;

    int32_t n_segments, first_node;
    bool has_far_end_node;
    ax_segment_geometry *segments;
} ax_draft_section;

/* Then the spec has its geometry, and the shape's points say nothing of its width. */
static inline bool ax_is_cylinders(const ax_draft_section *section)
{
    return section->spec && section->spec->diameters_um;
}

typedef struct ax_section_key {
    ax_section_name name;
    int32_t section;
} ax_section_key;

/* Rising indices of sections. Valid until the next selection. */
typedef struct ax_selection {
    int32_t count;
    const int32_t *sections;
} ax_selection;

/* A mechanism in one segment or at one site, before any are merged or left out. */
typedef struct ax_draft_instance {
    const ax_draft_value *values;
    int32_t node;
    ax_segment segment; /* The nearest; in section -1 for an artificial cell without a site. */
    int32_t label;      /* Of a point process. */
    int32_t lowered;    /* Its index among the kept ones, or that of the one it is merged into. */
    bool is_observed;   /* One of its variables is recorded or pointed to. */
    bool is_kept;
} ax_draft_instance;

/* What a record or a POINTER names. */
typedef struct ax_reference {
    ax_observable observable; /* With an instance, its `mechanism` is a catalogue id. */
    ax_draft_instance *instance;
    bool is_fixed;
    const char *unit; /* NULL if it has none. */
    /* What a fixed value stands for. A parameter's index follows from its holder, once lowered. */
    ax_constant constant;
    const ax_draft_instance *holder;
} ax_reference;

typedef struct ax_draft_mechanism {
    /* A density's values in each section, or NULL where it is not inserted. The array is NULL if
     * that is everywhere. */
    ax_draft_value **painted;
    bool is_placed;
    int32_t n_instances, n_kept;
    ax_draft_instance *instances; /* By node. */
    ax_reference *pointees;       /* The mechanism's n_pointers for each instance. */
    ax_instances *lowered;        /* NULL if none is kept. */
} ax_draft_mechanism;

typedef struct ax_ion_node ax_ion_node;

typedef struct ax_draft_ion {
    ax_draft_value *painted[AX_SLOPE];  /* By section; NULL for a value that is never painted. */
    ax_ion_node *nodes;                 /* NULL unless the ion is used or painted. */
    unsigned reads, writes, pointed_to; /* At any node; a bit for each ax_ion_value. */
} ax_draft_ion;

typedef struct ax_draft_point {
    ax_site site;
    ax_draft_instance *instance;
} ax_draft_point;

typedef struct ax_draft_label {
    const ax_place_spec *spec;
    const ax_mechanism *mechanism; /* NULL: a detector. */
    ax_draft_value *values;
    ax_draft_point *points; /* One for each of the spec's sites. */
} ax_draft_label;

/* An entry of `record` whose cell has this type. */
typedef struct ax_draft_record {
    const ax_record_spec *spec;
    ax_trace *trace;
    ax_reference reference;
} ax_draft_record;

/* A monitor of a variable that has cells of this type. */
typedef struct ax_draft_monitor {
    const struct ax_monitor_entry *entry;
    struct ax_type_columns *columns;
    ax_reference *references; /* By column. */
} ax_draft_monitor;

typedef struct ax_draft {
    const ax_cell_spec *spec;
    const char *origin;
    ax_names detector_labels; /* The model's. */
    const ax_catalogue *catalogue;
    const ax_run_settings *run;
    bool is_simulated; /* A population names this type. */
    int32_t n_records, n_monitors;
    ax_draft_record *records;
    ax_draft_monitor *monitors;

    ax_cell_type *type;
    ax_arena *kept; /* For what the type points to. */
    ax_arena scratch;
    bool keeps_membrane; /* Or else its capacitances and leaks lie in the scratch. */
    ax_warnings *warnings;
    axil_error **err;

    ax_factor all_segments, all_sites; /* Each with the key that gives most. */

    int32_t n_sections; /* Zero for a type without morphology. */
    ax_draft_section *sections;
    int32_t *tree_order;  /* Depth first, from the root. */
    ax_section_key *keys; /* Sorted by region and index. */
    ax_route *routes;     /* For formulas; NULL without varying values. */
    int32_t *selected, n_selections;

    ax_draft_mechanism *mechanisms; /* By catalogue id. */
    ax_draft_ion *ions;             /* As the catalogue's. */
    ax_draft_label *labels;         /* As the spec's places. */
    ax_named_index *labels_by_name;

    bool has_varying_values, has_near_end_node;
    int32_t near_end_node;
} ax_draft;

static inline ax_arena *ax_arena_for_membrane(ax_draft *cell)
{
    return cell->keeps_membrane ? cell->kept : &cell->scratch;
}

axil_status ax_assemble_sections(ax_draft *cell);
axil_status ax_count_segments(ax_draft *cell);
axil_status ax_count_sites(ax_draft *cell);
axil_status ax_paint_sections(ax_draft *cell);
axil_status ax_cut_sections(ax_draft *cell);
axil_status ax_check_varying_values(ax_draft *cell);
axil_status ax_place_labels(ax_draft *cell);
axil_status ax_lower_cable(ax_draft *cell);
axil_status ax_list_instances(ax_draft *cell);
axil_status ax_fold_leaks(ax_draft *cell);
axil_status ax_mark_ions(ax_draft *cell);
axil_status ax_resolve_references(ax_draft *cell);
axil_status ax_resolve_monitors(ax_draft *cell);
axil_status ax_add_diffusion(ax_draft *cell);
axil_status ax_lower_ions(ax_draft *cell);
axil_status ax_lower_mechanisms(ax_draft *cell);
axil_status ax_lower_sources(ax_draft *cell);
axil_status ax_bind_references(const ax_draft *cell);
axil_status ax_bind_monitors(const ax_draft *cell);
axil_status ax_keep_naming(ax_draft *cell);
axil_status ax_keep_membrane(const ax_draft *cell);

/* For an ensemble. */
axil_status ax_check_varied_gradients(ax_draft *cell);
axil_status ax_vary_Ra(ax_draft *cell, int32_t n_copies);

/* Parts of those. */
void ax_cut_section(const ax_draft *cell, const ax_draft_section *section);
axil_status ax_keep_shape(const ax_draft *cell, const ax_draft_section *section,
                          ax_named_section *out);
axil_status ax_keep_constant_pointers(const ax_draft *cell, ax_membrane *out);

/* Paints only cm and Ra, which a rule may need before there are segments. */
axil_status ax_paint_cable(ax_draft *cell);

/* Makes the present sections known to the next two calls, and refuses two of one name. */
axil_status ax_index_sections(ax_draft *cell);
axil_status ax_select_region(ax_draft *cell, ax_region_spec region, const char *where,
                             const char *key, ax_selection *out);
axil_status ax_find_site(const ax_draft *cell, ax_site_spec spec, const char *where,
                         const char *key, ax_site *out);

/* The segment whose membrane is nearest, also at x = 0 and x = 1. */
int32_t ax_segment_at(const ax_draft *cell, ax_site site);

/* The node whose voltage is the site's, once the cable is lowered. */
int32_t ax_node_at(const ax_draft *cell, ax_site site);

/* The same place, but for x = 0 named by the section that it hangs from. */
ax_site ax_owner_of(const ax_draft *cell, ax_site site);

static inline const ax_segment_geometry *ax_geometry_of(const ax_draft *cell, ax_segment segment)
{
    return &cell->sections[segment.section].segments[segment.index];
}

static inline bool ax_is_formula(ax_draft_value value)
{
    return value.setting && value.setting->kind == AX_SET_TO_FORMULA;
}

static inline bool ax_is_each(ax_draft_value value)
{
    return value.setting && value.setting->kind == AX_SET_TO_EACH;
}

double ax_formula_in(const ax_draft *cell, const ax_formula_spec *formula, ax_segment segment);

static inline double ax_value_in(const ax_draft *cell, ax_draft_value value, ax_segment segment)
{
    if (ax_is_each(value))
        return value.each[segment.index / cell->type->subdivide];
    return ax_is_formula(value) ? ax_formula_in(cell, value.setting->formula, segment)
                                : value.number;
}

bool ax_has_membrane(const ax_draft *cell, const ax_draft_instance *instance);
double ax_parameter_of(const ax_draft *cell, const ax_mechanism *mechanism,
                       const ax_draft_instance *instance, int32_t parameter);

/* Marks and numbers the instances that are kept. */
axil_status ax_choose_instances(ax_draft *cell, const ax_mechanism *mechanism);

/* Copies the values, unless they are all equal. There is at least one. */
axil_status ax_keep_values(const ax_draft *cell, const double *values, int32_t count,
                           ax_values *out);

/* `owner` is the instance whose POINTER names the variable, or NULL for a record. */
axil_status ax_find_variable(const ax_draft *cell, const ax_variable_spec *spec,
                             const ax_draft_instance *owner, ax_reference *out);

/* Makes sure that the back end will have the value; and, once lowered, says where. */
void ax_observe_reference(ax_draft *cell, const ax_reference *reference, bool is_pointed_to);
ax_observable ax_bind_reference(const ax_draft *cell, const ax_reference *reference);

static inline bool ax_is_concentration(ax_ion_value value)
{
    return value == AX_INSIDE || value == AX_OUTSIDE;
}

/* These hold once the ions are marked. An ion is present where it is used or painted. */
bool ax_is_ion_present(const ax_draft *cell, int32_t index, ax_segment segment);
bool ax_is_set_by_nernst(const ax_draft *cell, int32_t field, int32_t node);
void ax_observe_field(ax_draft *cell, int32_t field, int32_t node, bool is_pointed_to);
void ax_note_written_pointee(const ax_draft *cell, int32_t field, int32_t node);
uint32_t ax_ion_flags(const ax_draft *cell, int32_t index, int32_t node); /* As in membrane.h. */

#endif
