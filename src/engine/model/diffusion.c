/* LONGITUDINAL_DIFFUSION. Each diffusing state in each segment gets an instance of two built-in
 * mechanisms, which solve for its movement through POINTERs to it and to its parent's. */
#include "engine/model/draft.h"

/* As diffusion_inward.mod and diffusion_outward.mod declare them. */
enum { OWN_REACH, PARENTS_REACH };
enum { GAINED_LOSS, GAINED_SUPPLY, ALONE, SHARE };

/* One state in one segment. A root is its own parent. */
typedef struct pool {
    const ax_mechanism *host;
    const ax_diffusion *diffusion;
    ax_draft_instance *instance, *inward, *outward;
} pool;

static double length_um(const ax_draft *cell, ax_segment segment)
{
    const ax_draft_section *section = &cell->sections[segment.section];
    return section->length_um / section->n_segments;
}

/* `first` has each section's first instance. */
static int32_t parent_of(const ax_draft *cell, const ax_draft_mechanism *use, const int32_t *first,
                         int32_t index)
{
    ax_segment segment = use->instances[index].segment;
    if (segment.index > 0)
        return index - 1;
    ax_site anchor = cell->sections[segment.section].anchor;
    return use->painted[anchor.section] ? first[anchor.section] + ax_segment_at(cell, anchor)
                                        : index;
}

static ax_reference column_of(const ax_mechanism *mechanism, ax_draft_instance *instance,
                              int32_t column)
{
    return (ax_reference){.observable = {.mechanism = mechanism->id, .column = column},
                          .instance = instance};
}

static ax_reference amount_of(pool own)
{
    if (own.diffusion->link < 0)
        return column_of(own.host, own.instance, own.diffusion->column);
    return (ax_reference){.observable = {.mechanism = AX_FIELD,
                                         .index = own.instance->node,
                                         .column = own.host->links[own.diffusion->link].field}};
}

static void point(const ax_draft *cell, const ax_mechanism *sweep,
                  const ax_draft_instance *instance, const ax_reference *pointees)
{
    const ax_draft_mechanism *use = &cell->mechanisms[sweep->id];
    for (int32_t p = 0; p < sweep->n_pointers; p++)
        use->pointees[(instance - use->instances) * sweep->n_pointers + p] = pointees[p];
}

static axil_status couple(ax_draft *cell, pool own, pool parent)
{
    const ax_mechanism *inward = cell->catalogue->inward_diffusion;
    ax_draft_value *values = ax_default_values(inward, &cell->scratch);
    if (!values)
        return ax_out_of_memory(cell->err);
    if (own.instance != parent.instance) {
        double own_um = length_um(cell, own.instance->segment);
        double parents_um = length_um(cell, parent.instance->segment);
        values[OWN_REACH].number = 2 / own_um / (own_um + parents_um);
        values[PARENTS_REACH].number = 2 / parents_um / (own_um + parents_um);
    }
    *own.inward = *own.outward = (ax_draft_instance){
        .values = values, .node = own.instance->node, .segment = own.instance->segment};
    int32_t volume = own.diffusion->volume_column, rate = own.diffusion->rate_column;
    point(cell, inward, own.inward,
          (ax_reference[]){amount_of(own), column_of(own.host, own.instance, volume),
                           column_of(own.host, own.instance, rate),
                           column_of(own.host, parent.instance, volume),
                           column_of(own.host, parent.instance, rate),
                           column_of(inward, parent.inward, GAINED_LOSS),
                           column_of(inward, parent.inward, GAINED_SUPPLY)});
    point(cell, cell->catalogue->outward_diffusion, own.outward,
          (ax_reference[]){amount_of(own), amount_of(parent), column_of(inward, own.inward, ALONE),
                           column_of(inward, own.inward, SHARE)});
    return AXIL_OK;
}

/* The pools of one state begin at `start`. The inward sweep takes them from last to first. */
static pool pool_at(const ax_draft *cell, pool like, int32_t start, int32_t index)
{
    const ax_draft_mechanism *inward = &cell->mechanisms[cell->catalogue->inward_diffusion->id];
    like.instance = &cell->mechanisms[like.host->id].instances[index];
    like.inward = &inward->instances[inward->n_instances - 1 - start - index];
    like.outward =
        &cell->mechanisms[cell->catalogue->outward_diffusion->id].instances[start + index];
    return like;
}

static axil_status add_pools(ax_draft *cell, const ax_mechanism *host, int32_t *start)
{
    const ax_draft_mechanism *use = &cell->mechanisms[host->id];
    int32_t *first = AX_NEW(&cell->scratch, int32_t, cell->n_sections);
    if (!first)
        return ax_out_of_memory(cell->err);
    for (int32_t i = use->n_instances - 1; i >= 0; i--)
        first[use->instances[i].segment.section] = i;
    for (int32_t k = 0; k < host->n_diffusions; k++, *start += use->n_instances) {
        pool like = {.host = host, .diffusion = &host->diffusions[k]};
        for (int32_t i = 0; i < use->n_instances; i++)
            AX_TRY(couple(cell, pool_at(cell, like, *start, i),
                          pool_at(cell, like, *start, parent_of(cell, use, first, i))));
    }
    return AXIL_OK;
}

static axil_status make_sweep(ax_draft *cell, const ax_mechanism *sweep, int32_t count)
{
    ax_draft_mechanism *use = &cell->mechanisms[sweep->id];
    use->n_instances = count;
    use->instances = AX_NEW(&cell->scratch, ax_draft_instance, count);
    use->pointees = AX_NEW(&cell->scratch, ax_reference, (int64_t)count * sweep->n_pointers);
    return use->instances && use->pointees ? AXIL_OK : ax_out_of_memory(cell->err);
}

axil_status ax_add_diffusion(ax_draft *cell)
{
    const ax_catalogue *catalogue = cell->catalogue;
    int64_t count = 0;
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++)
        count +=
            (int64_t)catalogue->mechanisms[id]->n_diffusions * cell->mechanisms[id].n_instances;
    if (count == 0)
        return AXIL_OK;
    if (count > AX_MAX_NODES_PER_CELL)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: over %d states diffuse, counting each segment's; use fewer segments",
                       cell->spec->where, AX_MAX_NODES_PER_CELL);
    AX_TRY(make_sweep(cell, catalogue->inward_diffusion, (int32_t)count));
    AX_TRY(make_sweep(cell, catalogue->outward_diffusion, (int32_t)count));
    for (int32_t id = 0, start = 0; id < catalogue->n_mechanisms; id++)
        if (catalogue->mechanisms[id]->n_diffusions > 0)
            AX_TRY(add_pools(cell, catalogue->mechanisms[id], &start));
    return AXIL_OK;
}
