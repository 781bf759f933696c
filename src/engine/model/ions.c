/* Works out what happens to each ion at each node, by NEURON's rule.
 *
 * Where no mechanism declares a concentration, or one declares that it writes the reversal
 * potential, that potential starts as painted. Elsewhere Nernst's equation gives it: at every step
 * if a concentration is written, and otherwise once. */
#include "engine/model/draft.h"

enum { CONCENTRATIONS = 1U << AX_INSIDE | 1U << AX_OUTSIDE };

/* The first five have a bit for each ax_ion_value. */
struct ax_ion_node {
    uint8_t declared_reads, declared_writes;
    uint8_t reads, writes; /* What kernels, records and pointers really do. */
    uint8_t pointers_write;
    bool is_present;
    int32_t writer[2]; /* The id of the last to declare that it writes each concentration. */
};

static bool has(unsigned bits, ax_ion_value value)
{
    return (bits >> value & 1U) != 0;
}

static bool starts_by_nernst(ax_ion_node node)
{
    return ((node.declared_reads | node.declared_writes) & CONCENTRATIONS) &&
           !has(node.declared_writes, AX_REVERSAL);
}

static bool follows_nernst(ax_ion_node node)
{
    return starts_by_nernst(node) && (node.declared_writes & CONCENTRATIONS);
}

static int32_t node_of(const ax_draft *cell, ax_segment segment)
{
    return cell->sections[segment.section].first_node + segment.index;
}

static axil_status make_nodes(ax_draft *cell, ax_draft_ion *ion)
{
    if (!ion->nodes)
        ion->nodes = AX_NEW(&cell->scratch, ax_ion_node, cell->type->lowered.n_nodes);
    return ion->nodes ? AXIL_OK : ax_out_of_memory(cell->err);
}

static axil_status note_writer(const ax_draft *cell, const ax_mechanism *mechanism, int32_t ion,
                               ax_ion_value value, const ax_draft_instance *instance)
{
    ax_ion_node *node = &cell->ions[ion].nodes[instance->node];
    const char *other = cell->catalogue->mechanisms[node->writer[value - AX_INSIDE]]->name;
    node->writer[value - AX_INSIDE] = mechanism->id;
    if (!has(node->declared_writes, value))
        return AXIL_OK;
    return ax_warn(cell->warnings, cell->err,
                   "%s: %s: both %s and %s write %s at one place in %s, so one may undo the "
                   "other's work",
                   cell->origin, cell->spec->where, other, mechanism->name,
                   cell->catalogue->ions[ion].value_names[value],
                   cell->sections[instance->segment.section].shape.region);
}

/* What one USEION statement does at any node. */
static ax_ion_node marks_of(const ax_mechanism *mechanism, int32_t statement)
{
    const ax_ion_use *use = &mechanism->ions[statement];
    ax_ion_node marks = {.declared_reads = (uint8_t)use->reads,
                         .declared_writes = (uint8_t)use->writes};
    for (int32_t i = 0; i < mechanism->n_links; i++) {
        const ax_link *link = &mechanism->links[i];
        if (link->ion != statement)
            continue;
        marks.reads |= (uint8_t)((unsigned)link->is_read << link->value);
        marks.writes |= (uint8_t)((unsigned)link->is_written << link->value);
    }
    return marks;
}

static axil_status mark_statement(ax_draft *cell, const ax_mechanism *mechanism, int32_t statement)
{
    const ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    const char *name = mechanism->ions[statement].name;
    int32_t index = ax_names_scan(AX_NAMES(cell->catalogue->ions, cell->catalogue->n_ions), name);
    ax_draft_ion *ion = &cell->ions[index];
    AX_TRY(make_nodes(cell, ion));
    ax_ion_node marks = marks_of(mechanism, statement);
    ion->reads |= marks.reads;
    ion->writes |= marks.writes;
    for (int32_t i = 0; i < use->n_instances; i++) {
        const ax_draft_instance *instance = &use->instances[i];
        if (!ax_has_membrane(cell, instance))
            return ax_fail(cell->err, AXIL_E_INPUT,
                           "%s.at: %s uses the ion %s, so it needs a site with membrane, which "
                           "a section's ends lack; give a position between 0 and 1",
                           cell->labels[instance->label].spec->where, mechanism->name, name);
        for (ax_ion_value value = AX_INSIDE; value <= AX_OUTSIDE; value++) {
            if (has(marks.declared_writes, value))
                AX_TRY(note_writer(cell, mechanism, index, value, instance));
        }
        ax_ion_node *node = &ion->nodes[instance->node];
        node->is_present = true;
        node->declared_reads |= marks.declared_reads;
        node->declared_writes |= marks.declared_writes;
        node->reads |= marks.reads;
        node->writes |= marks.writes;
    }
    return AXIL_OK;
}

static bool is_painted(const ax_draft_ion *ion, ax_ion_value value, int32_t section)
{
    return ion->painted[value] && ion->painted[value][section].setting;
}

static axil_status mark_painted(ax_draft *cell, ax_draft_ion *ion, ax_ion_value value)
{
    for (int32_t i = 0; ion->painted[value] && i < cell->n_sections; i++) {
        if (!is_painted(ion, value, i))
            continue;
        AX_TRY(make_nodes(cell, ion));
        for (int32_t k = 0; k < cell->sections[i].n_segments; k++)
            ion->nodes[cell->sections[i].first_node + k].is_present = true;
    }
    return AXIL_OK;
}

axil_status ax_mark_ions(ax_draft *cell)
{
    for (int32_t index = 0; index < cell->catalogue->n_ions; index++) {
        for (ax_ion_value value = 0; value < AX_SLOPE; value++)
            AX_TRY(mark_painted(cell, &cell->ions[index], value));
    }
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++) {
        const ax_mechanism *mechanism = cell->catalogue->mechanisms[id];
        for (int32_t i = 0; cell->mechanisms[id].n_instances > 0 && i < mechanism->n_ions; i++)
            AX_TRY(mark_statement(cell, mechanism, i));
    }
    return AXIL_OK;
}

bool ax_is_ion_present(const ax_draft *cell, int32_t index, ax_segment segment)
{
    const ax_ion_node *nodes = cell->ions[index].nodes;
    return nodes && nodes[node_of(cell, segment)].is_present;
}

uint32_t ax_ion_flags(const ax_draft *cell, int32_t index, int32_t node)
{
    ax_ion_node marks = cell->ions[index].nodes[node];
    return (marks.is_present ? AX_IS_PRESENT : 0U) |
           (starts_by_nernst(marks) ? AX_STARTS_BY_NERNST : 0U) |
           (follows_nernst(marks) ? AX_FOLLOWS_NERNST : 0U) |
           (has(marks.reads, AX_REVERSAL) ? AX_REVERSAL_IS_READ : 0U) |
           (uint32_t)(marks.writes | marks.pointers_write) * AX_FIRST_WRITTEN;
}

void ax_note_written_pointee(const ax_draft *cell, int32_t field, int32_t node)
{
    cell->ions[field / AX_FIELDS_PER_ION].nodes[node].pointers_write |=
        (uint8_t)(1U << field % AX_FIELDS_PER_ION);
}

bool ax_is_set_by_nernst(const ax_draft *cell, int32_t field, int32_t node)
{
    const ax_ion_node *nodes = cell->ions[field / AX_FIELDS_PER_ION].nodes;
    return field % AX_FIELDS_PER_ION == AX_REVERSAL && nodes && follows_nernst(nodes[node]);
}

void ax_observe_field(ax_draft *cell, int32_t field, int32_t node, bool is_pointed_to)
{
    ax_draft_ion *ion = &cell->ions[field / AX_FIELDS_PER_ION];
    uint8_t bit = (uint8_t)(1U << field % AX_FIELDS_PER_ION);
    ion->nodes[node].reads |= bit;
    ion->reads |= bit;
    ion->pointed_to |= is_pointed_to ? bit : 0U;
}

static bool needs_nernst(ax_ion_node node)
{
    return follows_nernst(node) && has(node.reads, AX_REVERSAL);
}

static bool needs_centring(ax_ion_node node)
{
    return has(node.writes, AX_CURRENT);
}

/* Inserts one of an ion's own mechanisms at the nodes that need it. */
static axil_status insert_where(ax_draft *cell, const ax_draft_ion *ion,
                                const ax_mechanism *mechanism, bool (*needs)(ax_ion_node))
{
    int32_t count = 0;
    for (int32_t node = 0; node < cell->type->lowered.n_nodes; node++)
        count += needs(ion->nodes[node]);
    if (count == 0)
        return AXIL_OK;
    ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    const ax_draft_value *values = ax_default_values(mechanism, &cell->scratch);
    use->instances = AX_NEW(&cell->scratch, ax_draft_instance, count);
    if (!values || !use->instances)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_segment segment = {cell->tree_order[i], 0};
        for (; segment.index < cell->sections[segment.section].n_segments; segment.index++) {
            int32_t node = node_of(cell, segment);
            if (needs(ion->nodes[node]))
                use->instances[use->n_instances++] =
                    (ax_draft_instance){.node = node, .segment = segment, .values = values};
        }
    }
    return AXIL_OK;
}

static double default_of(const ax_ion *ion, ax_ion_value value)
{
    return value < AX_CURRENT ? ion->defaults[value] : 0;
}

static double painted_in(const ax_draft *cell, int32_t index, ax_ion_value value,
                         ax_segment segment)
{
    const ax_draft_ion *ion = &cell->ions[index];
    return is_painted(ion, value, segment.section)
               ? ax_value_in(cell, ion->painted[value][segment.section], segment)
               : default_of(&cell->catalogue->ions[index], value);
}

static double initial_in(const ax_draft *cell, int32_t index, ax_ion_value value,
                         ax_segment segment)
{
    if (value != AX_REVERSAL || !starts_by_nernst(cell->ions[index].nodes[node_of(cell, segment)]))
        return painted_in(cell, index, value, segment);
    return ax_nernst_mV(painted_in(cell, index, AX_INSIDE, segment),
                        painted_in(cell, index, AX_OUTSIDE, segment),
                        cell->catalogue->ions[index].valence, cell->run->celsius);
}

/* Nothing sees the nodes that lack the ion, so they copy another's value: one that is painted
 * on just the sections that use it then needs no array. */
static axil_status keep_initial(const ax_draft *cell, int32_t index, ax_ion_value value,
                                double *by_node, ax_values *out)
{
    const ax_ion_node *nodes = cell->ions[index].nodes;
    int32_t n_nodes = cell->type->lowered.n_nodes;
    double any = 0;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        for (ax_segment segment = {i, 0}; segment.index < cell->sections[i].n_segments;
             segment.index++) {
            int32_t node = node_of(cell, segment);
            if (nodes[node].is_present)
                any = by_node[node] = initial_in(cell, index, value, segment);
        }
    }
    for (int32_t node = 0; node < n_nodes; node++) {
        if (!nodes[node].is_present)
            by_node[node] = any;
    }
    return ax_keep_values(cell, by_node, n_nodes, out);
}

static axil_status warn_of_overridden_reversal(const ax_draft *cell, int32_t index)
{
    const ax_draft_ion *ion = &cell->ions[index];
    const char *const *names = cell->catalogue->ions[index].value_names;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        const ax_draft_section *section = &cell->sections[i];
        for (int32_t k = 0; is_painted(ion, AX_REVERSAL, i) && k < section->n_segments; k++) {
            ax_ion_node node = ion->nodes[section->first_node + k];
            if (starts_by_nernst(node) && has(node.declared_reads, AX_REVERSAL))
                return ax_warn(cell->warnings, cell->err,
                               "%s: %s.paint: %s has no effect in %s[%d] or wherever else a "
                               "mechanism uses %s or %s; as in NEURON, Nernst's equation gives it "
                               "there",
                               cell->origin, cell->spec->where, names[AX_REVERSAL],
                               section->shape.region, section->shape.index, names[AX_INSIDE],
                               names[AX_OUTSIDE]);
        }
    }
    return AXIL_OK;
}

static axil_status find_live_fields(ax_draft *cell, int32_t index, ax_node_field *fields)
{
    const ax_ion *kind = &cell->catalogue->ions[index];
    const ax_draft_ion *ion = &cell->ions[index];
    for (ax_ion_value value = 0; value < AX_CURRENT; value++)
        fields[value].is_live = has(ion->writes | ion->pointed_to, value);
    AX_TRY(insert_where(cell, ion, kind->nernst, needs_nernst));
    fields[AX_REVERSAL].is_live |= cell->mechanisms[kind->nernst->id].n_instances > 0;

    /* A painted current changes too: it lasts only until the sums are first zeroed. */
    bool changes = has(ion->writes, AX_CURRENT) || ion->painted[AX_CURRENT];
    fields[AX_CURRENT].is_live =
        has(ion->pointed_to, AX_CURRENT) || (changes && has(ion->reads, AX_CURRENT));
    fields[AX_SLOPE].is_live = fields[AX_CURRENT].is_live && cell->run->crank_nicolson;
    return fields[AX_SLOPE].is_live ? insert_where(cell, ion, kind->centring, needs_centring)
                                    : AXIL_OK;
}

axil_status ax_lower_ions(ax_draft *cell)
{
    const ax_catalogue *catalogue = cell->catalogue;
    ax_node_field *fields =
        AX_NEW(cell->kept, ax_node_field, (int64_t)catalogue->n_ions * AX_FIELDS_PER_ION);
    double *by_node = AX_NEW(&cell->scratch, double, cell->type->lowered.n_nodes);
    if (!fields || !by_node)
        return ax_out_of_memory(cell->err);
    cell->type->lowered.fields = fields;
    for (int32_t index = 0; index < catalogue->n_ions; index++, fields += AX_FIELDS_PER_ION) {
        const ax_draft_ion *ion = &cell->ions[index];
        for (ax_ion_value value = 0; value < AX_SLOPE; value++) {
            fields[value].initial.all = default_of(&catalogue->ions[index], value);
            if (ion->nodes && (value == AX_REVERSAL || ion->painted[value]))
                AX_TRY(keep_initial(cell, index, value, by_node, &fields[value].initial));
        }
        if (!ion->nodes)
            continue;
        AX_TRY(find_live_fields(cell, index, fields));
        AX_TRY(warn_of_overridden_reversal(cell, index));
    }
    return AXIL_OK;
}
