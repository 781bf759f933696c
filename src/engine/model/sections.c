/* Joins a file's sections, less the dropped ones, and the added sections into one tree. */
#include <math.h>

#include "engine/model/draft.h"

static axil_status read_file_sections(ax_draft *cell)
{
    const ax_morphology_spec *spec = &cell->spec->morphology;
    ax_morphology file = {0};
    if (spec->file) {
        axil_status status =
            ax_morphology_read(spec->file, &cell->scratch, &file, cell->warnings, cell->err);
        if (status != AXIL_OK) {
            ax_prefix_error(cell->err, "%s.file: ", spec->where);
            return status;
        }
    }
    cell->sections =
        AX_NEW(&cell->scratch, ax_draft_section, (int64_t)file.n_sections + spec->n_sections);
    if (!cell->sections)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < file.n_sections; i++)
        cell->sections[i].shape = file.sections[i];
    cell->n_sections = file.n_sections;
    return AXIL_OK;
}

static axil_status refuse_orphans(const ax_draft *cell, const int32_t *new_index)
{
    for (int32_t i = 0; i < cell->n_sections; i++) {
        const ax_section *shape = &cell->sections[i].shape;
        if (new_index[i] < 0 || shape->parent < 0 || new_index[shape->parent] >= 0)
            continue;
        const ax_section *parent = &cell->sections[shape->parent].shape;
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.drop: %s[%d] hangs from %s[%d], which is dropped; drop both or neither",
                       cell->spec->morphology.where, shape->region, shape->index, parent->region,
                       parent->index);
    }
    return AXIL_OK;
}

static axil_status drop_sections(ax_draft *cell)
{
    const ax_morphology_spec *spec = &cell->spec->morphology;
    if (spec->drop.count == 0)
        return AXIL_OK;
    ax_selection dropped;
    AX_TRY(ax_index_sections(cell));
    AX_TRY(ax_select_region(cell, spec->drop, spec->where, "drop", &dropped));
    int32_t *new_index = AX_NEW(&cell->scratch, int32_t, cell->n_sections);
    if (!new_index)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < dropped.count; i++)
        new_index[dropped.sections[i]] = -1;
    int32_t n_left = 0;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        if (new_index[i] == 0)
            new_index[i] = n_left++;
    }
    AX_TRY(refuse_orphans(cell, new_index));
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_section shape = cell->sections[i].shape;
        if (new_index[i] < 0)
            continue;
        if (shape.parent >= 0)
            shape.parent = new_index[shape.parent];
        cell->sections[new_index[i]].shape = shape;
    }
    cell->n_sections = n_left;
    return AXIL_OK;
}

/* A section that is given by its length lies along the x axis. */
static axil_status lay_straight(ax_draft *cell, const ax_section_spec *spec, ax_section *shape)
{
    ax_point *ends = AX_NEW(&cell->scratch, ax_point, 2);
    if (!ends)
        return ax_out_of_memory(cell->err);
    ends[0] = (ax_point){.diameter_um = (float)spec->diameter_um[0]};
    ends[1] =
        (ax_point){.x_um = (float)spec->length_um, .diameter_um = (float)spec->diameter_um[1]};
    if (!isfinite(ends[1].x_um) || !isfinite(ends[0].diameter_um) || !isfinite(ends[1].diameter_um))
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: a length of %g um and diameters of %g and %g um do not all fit in "
                       "single precision",
                       spec->where, spec->length_um, spec->diameter_um[0], spec->diameter_um[1]);
    shape->n_points = 2;
    shape->points = ends;
    return AXIL_OK;
}

static axil_status add_section(ax_draft *cell, const ax_section_spec *spec)
{
    ax_draft_section *section = &cell->sections[cell->n_sections++];
    *section = (ax_draft_section){
        .spec = spec,
        .shape = {.region = spec->name.region,
                  .index = AX_MAX(spec->name.index, 0),
                  .parent = -1,
                  .n_points = spec->n_points,
                  .points = spec->points},
    };
    return spec->points ? AXIL_OK : lay_straight(cell, spec, &section->shape);
}

/* NEURON rounds only 3-D points to single precision. */
static double length_of(const ax_draft_section *section)
{
    return ax_is_cylinders(section) ? section->spec->length_um
                                    : ax_section_length_um(&section->shape);
}

static axil_status connect_added_sections(ax_draft *cell)
{
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_draft_section *section = &cell->sections[i];
        if (!section->spec || !section->spec->has_parent)
            continue;
        ax_site parent;
        AX_TRY(ax_find_site(cell, section->spec->parent, section->spec->where, "parent", &parent));
        section->shape.parent = parent.section;
        section->shape.parent_x = parent.x;
    }
    return AXIL_OK;
}

/* Gives -1 if every section has a parent. */
static axil_status find_root(const ax_draft *cell, int32_t *root)
{
    *root = -1;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        const ax_draft_section *section = &cell->sections[i];
        if (section->shape.parent >= 0)
            continue;
        if (*root >= 0) {
            const ax_section *first = &cell->sections[*root].shape;
            return ax_fail(cell->err, AXIL_E_INPUT,
                           "%s.parent: %s[%d] has no parent, but %s[%d] is the root already; give "
                           "a site such as \"%s[%d](1)\"",
                           section->spec->where, section->shape.region, section->shape.index,
                           first->region, first->index, first->region, first->index);
        }
        *root = i;
    }
    return AXIL_OK;
}

static ax_site anchor_of(const ax_draft *cell, int32_t section)
{
    const ax_section *shape = &cell->sections[section].shape;
    if (shape->parent < 0)
        return (ax_site){section, 0};
    if (shape->parent_x <= 0)
        return cell->sections[shape->parent].anchor;
    return (ax_site){shape->parent, shape->parent_x};
}

/* The walk from the root missed some sections. Following parents from one of them for long
 * enough ends inside a loop, and only added sections can form one. */
static void explain_loop(const ax_draft *cell)
{
    int32_t i = 0;
    while (cell->sections[i].anchor.section >= 0)
        i++;
    for (int32_t step = 0; step < cell->n_sections; step++)
        i = cell->sections[i].shape.parent;
    const ax_draft_section *section = &cell->sections[i];
    ax_set_error(cell->err,
                 "%s.parent: the parents of %s[%d] lead back to itself; sections must form a tree",
                 section->spec->where, section->shape.region, section->shape.index);
}

/* Depth first, so that unbranched runs of sections get consecutive nodes. */
static axil_status order_tree(ax_draft *cell, int32_t root)
{
    int32_t *first_child = AX_NEW(&cell->scratch, int32_t, cell->n_sections);
    int32_t *next_sibling = AX_NEW(&cell->scratch, int32_t, cell->n_sections);
    cell->tree_order = AX_NEW(&cell->scratch, int32_t, cell->n_sections);
    if (!first_child || !next_sibling || !cell->tree_order)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < cell->n_sections; i++)
        first_child[i] = next_sibling[i] = cell->sections[i].anchor.section = -1;
    for (int32_t i = cell->n_sections - 1; i >= 0; i--) {
        int32_t parent = cell->sections[i].shape.parent;
        if (parent >= 0) {
            next_sibling[i] = first_child[parent];
            first_child[parent] = i;
        }
    }
    int32_t n_reached = 0;
    for (int32_t i = root; i >= 0;) {
        cell->tree_order[n_reached++] = i;
        cell->sections[i].anchor = anchor_of(cell, i);
        int32_t next = first_child[i];
        for (; next < 0 && i >= 0; i = cell->sections[i].shape.parent)
            next = next_sibling[i];
        i = next;
    }
    if (n_reached == cell->n_sections)
        return AXIL_OK;
    explain_loop(cell);
    return AXIL_E_INPUT;
}

axil_status ax_assemble_sections(ax_draft *cell)
{
    const ax_morphology_spec *spec = &cell->spec->morphology;
    if (!spec->where)
        return AXIL_OK;
    AX_TRY(read_file_sections(cell));
    AX_TRY(drop_sections(cell));
    for (int32_t i = 0; i < spec->n_sections; i++)
        AX_TRY(add_section(cell, &spec->sections[i]));
    if (cell->n_sections == 0)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: no sections are left; a cell needs at least one", spec->where);
    for (int32_t i = 0; i < cell->n_sections; i++)
        cell->sections[i].length_um = length_of(&cell->sections[i]);
    AX_TRY(ax_index_sections(cell));
    AX_TRY(connect_added_sections(cell));
    int32_t root = -1;
    AX_TRY(find_root(cell, &root));
    return order_tree(cell, root);
}
