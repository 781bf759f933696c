/* Names, numbers and joins the somas and branches of a Neurolucida file. */
#include "engine/morphology/asc.h"

#include <stdlib.h>

#include "engine/morphology/asc/soma.h"
#include "engine/morphology/asc/tracing.h"
#include "support/text.h"

_Static_assert(AX_MOST_TEXT_BYTES < INT32_MAX, "lines and points are counted in 32 bits");

static const char *const region_names[AX_ASC_N_REGIONS] = {"soma", "axon", "dend", "apic",
                                                           "dend_0"};

/* A place to hang a section from; -1 is nowhere. */
typedef struct joint {
    int32_t section;
    double x;
} joint;

typedef struct builder {
    ax_asc_tracing *tracing;
    ax_asc_somas somas;
    ax_arena *arena;
    axil_error **err;
    ax_section *sections;
    int32_t region_start[AX_ASC_N_REGIONS + 1], n_added[AX_ASC_N_REGIONS];
    int32_t root; /* -1 until there is one. */
} builder;

/* NEURON drops a branch of one point, or of two in one place, unless it is a root. */
static bool is_dropped(const builder *b, const ax_asc_run *branch)
{
    const ax_asc_point *points = &b->tracing->points[branch->first_point];
    if (branch->parent < 0 && b->somas.count == 0)
        return false;
    return branch->n_points == 1 ||
           (branch->n_points == 2 && ax_asc_same_place(&points[0], &points[1]));
}

static void lay_out_regions(builder *b)
{
    const ax_asc_runs *branches = &b->tracing->branches;
    int32_t counts[AX_ASC_N_REGIONS] = {[AX_ASC_SOMA] = b->somas.count};
    for (int32_t i = 0; i < branches->count; i++)
        counts[branches->items[i].region] += !is_dropped(b, &branches->items[i]);
    for (int region = 0; region < AX_ASC_N_REGIONS; region++)
        b->region_start[region + 1] = b->region_start[region] + counts[region];
}

static int32_t next_section(const builder *b, ax_asc_region region)
{
    return b->region_start[region] + b->n_added[region];
}

static axil_status add_section(builder *b, ax_asc_region region, joint parent,
                               const ax_asc_point *points, int32_t n_points)
{
    ax_point *rounded = AX_NEW(b->arena, ax_point, n_points);
    if (!rounded)
        return ax_out_of_memory(b->err);
    for (int32_t i = 0; i < n_points; i++) {
        const double *at_um = points[i].at_um;
        rounded[i] = (ax_point){(float)at_um[0], (float)at_um[1], (float)at_um[2],
                                (float)fabs(points[i].diameter_um)};
    }
    int32_t section = next_section(b, region);
    b->sections[section] = (ax_section){.region = region_names[region],
                                        .index = b->n_added[region]++,
                                        .parent = parent.section,
                                        .parent_x = parent.x,
                                        .n_points = n_points,
                                        .points = rounded};
    if (parent.section < 0)
        b->root = section;
    return AXIL_OK;
}

static axil_status add_somas(builder *b)
{
    for (int32_t i = 0; i < b->somas.count; i++) {
        const ax_asc_soma *soma = &b->somas.items[i];
        if (i > 0)
            ax_asc_note(b->tracing, AX_ASC_EXTRA_SOMA, soma->line);
        joint parent = i > 0 ? (joint){0, 0.5} : (joint){-1, 0};
        AX_TRY(add_section(b, AX_ASC_SOMA, parent, soma->points, soma->n_points));
    }
    return AXIL_OK;
}

static joint trunk_joint(builder *b, const ax_asc_run *trunk)
{
    if (b->somas.count > 0)
        return (joint){ax_asc_soma_of_trunk(b->tracing, &b->somas, trunk), 0.5};
    if (b->root >= 0)
        ax_asc_note(b->tracing, AX_ASC_EXTRA_ROOT, trunk->line);
    return (joint){b->root, 0};
}

static axil_status add_branch(builder *b, const ax_asc_run *branch, joint parent)
{
    const ax_asc_point *points = &b->tracing->points[branch->first_point];
    if (branch->n_points > 1)
        return add_section(b, branch->region, parent, points, branch->n_points);
    /* A root of one point is a sphere, and this cylinder has its area. */
    ax_asc_point cylinder[3] = {points[0], points[0], points[0]};
    cylinder[0].at_um[0] -= points[0].diameter_um / 2;
    cylinder[2].at_um[0] += points[0].diameter_um / 2;
    return add_section(b, branch->region, parent, cylinder, 3);
}

static axil_status add_branches(builder *b, ax_arena *scratch)
{
    const ax_asc_runs *branches = &b->tracing->branches;
    joint *tips = AX_NEW(scratch, joint, branches->count); /* Where each one's children hang. */
    if (!tips)
        return ax_out_of_memory(b->err);
    for (int32_t i = 0; i < branches->count; i++) {
        const ax_asc_run *branch = &branches->items[i];
        joint parent = branch->parent >= 0 ? tips[branch->parent] : trunk_joint(b, branch);
        if (is_dropped(b, branch)) {
            ax_asc_note(b->tracing, AX_ASC_BRANCH_WITHOUT_LENGTH, branch->line);
            tips[i] = parent;
        } else {
            tips[i] = (joint){next_section(b, branch->region), 1};
            AX_TRY(add_branch(b, branch, parent));
        }
    }
    return AXIL_OK;
}

static axil_status build_sections(builder *b, ax_arena *scratch, ax_morphology *out)
{
    AX_TRY(ax_asc_build_somas(b->tracing, scratch, &b->somas, b->err));
    lay_out_regions(b);
    int32_t n_sections = b->region_start[AX_ASC_N_REGIONS];
    if (n_sections == 0)
        return ax_fail(b->err, AXIL_E_INPUT,
                       "%s: holds no cell; expected a tree, or a contour of three or more points "
                       "named \"CellBody\", \"Cell Body\" or \"Soma\"",
                       b->tracing->path);
    b->sections = AX_NEW(b->arena, ax_section, n_sections);
    if (!b->sections)
        return ax_out_of_memory(b->err);
    AX_TRY(add_somas(b));
    AX_TRY(add_branches(b, scratch));
    *out = (ax_morphology){n_sections, b->sections};
    return AXIL_OK;
}

static axil_status read_tracing(ax_asc_tracing *tracing, axil_error **err)
{
    char *text = NULL;
    size_t bytes = 0;
    AX_TRY(ax_read_text(tracing->path, &text, &bytes, err));
    axil_status status = ax_asc_parse(text, tracing, err);
    free(text);
    return status;
}

axil_status ax_read_asc(const char *path, ax_arena *arena, ax_morphology *out,
                        ax_warnings *warnings, axil_error **err)
{
    *out = (ax_morphology){0};
    ax_asc_tracing tracing = {.path = path};
    ax_arena scratch = {0};
    builder b = {.tracing = &tracing, .arena = arena, .err = err, .root = -1};
    axil_status status = read_tracing(&tracing, err);
    if (status == AXIL_OK)
        status = build_sections(&b, &scratch, out);
    if (status == AXIL_OK)
        status = ax_asc_warn_of_oddities(&tracing, warnings, err);
    ax_arena_release(&scratch);
    ax_asc_tracing_release(&tracing);
    return status;
}
