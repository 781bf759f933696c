#include "backend/common/placement.h"

#include "backend/common/settings.h"

/* A chain waiting for a lane. Heaps give the lowest key first. */
typedef struct chain {
    int64_t key;
    int32_t head;
} chain;

typedef struct heap {
    chain *chains;
    int32_t count;
} heap;

static bool comes_before(chain a, chain b)
{
    return a.key != b.key ? a.key < b.key : a.head < b.head;
}

static void push(heap *queue, chain added)
{
    int32_t i = queue->count++;
    for (; i > 0 && comes_before(added, queue->chains[(i - 1) / 2]); i = (i - 1) / 2)
        queue->chains[i] = queue->chains[(i - 1) / 2];
    queue->chains[i] = added;
}

static chain pop(heap *queue)
{
    chain first = queue->chains[0], last = queue->chains[--queue->count];
    int32_t i = 0;
    for (int32_t child = 1; child < queue->count; i = child, child = 2 * i + 1) {
        if (child + 1 < queue->count &&
            comes_before(queue->chains[child + 1], queue->chains[child]))
            child++;
        if (!comes_before(queue->chains[child], last))
            break;
        queue->chains[i] = queue->chains[child];
    }
    queue->chains[i] = last;
    return first;
}

/* Counts the nodes on the longest way down from each node. */
static void measure_heights(const ax_lowered_cell *cell, int32_t *height)
{
    for (int32_t i = 0; i < cell->n_nodes; i++)
        height[i] = 1;
    for (int32_t i = cell->n_nodes - 1; i > 0; i--)
        height[cell->parent[i]] = AX_MAX(height[cell->parent[i]], height[i] + 1);
}

/* The cells' trees as lists of children. A node's chain goes on to its tallest child, so a chain
 * is as long as its head is high. Zero ends a list: node 0 is nobody's child. */
typedef struct forest {
    int32_t *height, *next_in_chain, *first_branch, *next_branch;
    bool *is_head;
    int32_t *rank; /* Of a chain's work for each node, or that of one that hangs from it. */
} forest;

static void cut_into_chains(const ax_lowered_cell *cell, int32_t first_node, const forest *trees)
{
    measure_heights(cell, trees->height + first_node);
    trees->is_head[first_node] = true;
    for (int32_t i = 1; i < cell->n_nodes; i++) {
        int32_t node = first_node + i, parent = first_node + cell->parent[i];
        if (!trees->next_in_chain[parent] && trees->height[node] == trees->height[parent] - 1) {
            trees->next_in_chain[parent] = node;
            continue;
        }
        trees->is_head[node] = true;
        trees->next_branch[node] = trees->first_branch[parent];
        trees->first_branch[parent] = node;
    }
}

/* Zero for no work, and one more for each factor of four. `work` is zeroed, and by node. */
static void rank_chains(const ax_lowered_cell *cell, int32_t first_node, const forest *trees,
                        int64_t *work)
{
    for (const ax_instances *own = cell->mechanisms; own < cell->mechanisms + cell->n_mechanisms;
         own++)
        for (int32_t i = 0; i < own->count; i++)
            work[first_node + own->node[i]] += own->mechanism->operations;
    for (int32_t i = cell->n_nodes - 1; i >= 0; i--) {
        int32_t node = first_node + i, parent = first_node + cell->parent[i], rank = 0;
        if (trees->is_head[node] && work[node] > 0)
            rank = 1 + (64 -
                        __builtin_clzll((uint64_t)work[node] / (uint64_t)trees->height[node] + 1)) /
                           2;
        trees->rank[node] = AX_MAX(trees->rank[node], rank);
        if (i == 0)
            break;
        trees->rank[parent] = AX_MAX(trees->rank[parent], trees->rank[node]);
        work[parent] += trees->is_head[node] ? 0 : work[node];
    }
}

static chain when_ready(const forest *trees, int32_t head)
{
    return (chain){-((int64_t)trees->rank[head] << 32 | trees->height[head]), head};
}

/* List scheduling: row by row, a free lane takes the longest chain of the highest rank whose parent
 * is placed well above, or failing that any whose parent is above. Returns the number of rows. */
static int32_t fill_lanes(const ax_placement *placement, const forest *trees, heap *ready,
                          heap *waiting, int32_t gap_rows, int32_t *slot)
{
    int32_t next_node[AX_MAX_LANES];
    for (int32_t lane = 0; lane < AX_MAX_LANES; lane++)
        next_node[lane] = -1;
    for (int32_t c = 0; c < placement->n_cells; c++)
        push(ready, when_ready(trees, placement->first_node[c]));
    int32_t row = 0;
    for (int32_t n_placed = 0; n_placed < placement->n_nodes; row++) {
        while (waiting->count > 0 && waiting->chains[0].key + gap_rows <= row)
            push(ready, when_ready(trees, pop(waiting).head));
        for (int32_t lane = 0; lane < placement->lanes; lane++) {
            int32_t node = next_node[lane];
            if (node < 0 && ready->count > 0)
                node = pop(ready).head;
            if (node < 0 && waiting->count > 0 && waiting->chains[0].key < row)
                node = pop(waiting).head;
            if (node < 0)
                continue;
            slot[node] = row * placement->lanes + lane;
            n_placed++;
            for (int32_t head = trees->first_branch[node]; head; head = trees->next_branch[head])
                push(waiting, (chain){row, head});
            next_node[lane] = trees->next_in_chain[node] ? trees->next_in_chain[node] : -1;
        }
    }
    return row;
}

static int32_t first_width(const ax_tile_rules *rules, int64_t n_nodes, int64_t tallest)
{
    if (rules->most_slots > 0)
        return (int32_t)AX_MIN(rules->wide_lanes, (n_nodes + tallest - 1) / tallest);
    return n_nodes <= tallest * rules->narrow_lanes ? rules->narrow_lanes : rules->wide_lanes;
}

bool ax_place_cells(const ax_lowered_cell *const *cells, int32_t n_cells,
                    const ax_tile_rules *rules, ax_arena *arena, ax_placement *out)
{
    int32_t *first_node = AX_NEW(arena, int32_t, n_cells);
    if (!first_node)
        return false;
    int32_t n_nodes = 0;
    for (int32_t c = 0; c < n_cells; c++) {
        first_node[c] = n_nodes;
        n_nodes += cells[c]->n_nodes;
    }
    forest trees = {AX_NEW(arena, int32_t, n_nodes), AX_NEW(arena, int32_t, n_nodes),
                    AX_NEW(arena, int32_t, n_nodes), AX_NEW(arena, int32_t, n_nodes),
                    AX_NEW(arena, bool, n_nodes),    AX_NEW(arena, int32_t, n_nodes)};
    int64_t *work = AX_NEW(arena, int64_t, n_nodes);
    heap ready = {AX_NEW(arena, chain, n_nodes), 0}, waiting = {AX_NEW(arena, chain, n_nodes), 0};
    int32_t *slot = AX_NEW(arena, int32_t, n_nodes);
    if (!trees.height || !trees.next_in_chain || !trees.first_branch || !trees.next_branch ||
        !trees.is_head || !trees.rank || !work || !ready.chains || !waiting.chains || !slot)
        return false;

    int64_t tallest = 1;
    for (int32_t c = 0; c < n_cells; c++) {
        cut_into_chains(cells[c], first_node[c], &trees);
        if (rules->puts_work_first)
            rank_chains(cells[c], first_node[c], &trees, work);
        tallest = AX_MAX(tallest, trees.height[first_node[c]]);
    }
    *out = (ax_placement){.n_cells = n_cells,
                          .n_nodes = n_nodes,
                          .lanes = first_width(rules, n_nodes, tallest),
                          .cells = cells,
                          .first_node = first_node,
                          .slot = slot,
                          .is_head = trees.is_head};
    if (tallest + n_nodes / out->lanes >= INT32_MAX / (2 * AX_MAX_LANES))
        return false; /* Slots would not fit their 32 bits. */
    for (;; out->lanes--) {
        out->n_rows = fill_lanes(out, &trees, &ready, &waiting, rules->gap_rows, slot);
        /* Fewer lanes are fuller, and one lane has no empty slot. */
        if (n_nodes > rules->most_slots || out->n_rows * out->lanes <= rules->most_slots)
            return true;
    }
}

int32_t ax_count_band(const ax_lowered_cell *const *cells, int32_t n_cells, int32_t lanes)
{
    int32_t count = 1;
    while (count < AX_MIN(n_cells, lanes) && cells[count]->parent == cells[0]->parent)
        count++;
    return count;
}

bool ax_place_abreast(const ax_lowered_cell *const *cells, int32_t n_cells, int32_t lanes,
                      ax_arena *arena, ax_placement *out)
{
    static const ax_tile_rules one_lane = {.narrow_lanes = 1, .wide_lanes = 1, .gap_rows = 1};
    int32_t *first_node = AX_NEW(arena, int32_t, (int64_t)n_cells + 1);
    for (int32_t c = 0; first_node && c < n_cells; c++)
        first_node[c + 1] = first_node[c] + cells[c]->n_nodes;
    int32_t n_nodes = first_node ? first_node[n_cells] : 0, n_rows = 0;
    int32_t *slot = AX_NEW(arena, int32_t, n_nodes);
    bool *is_head = AX_NEW(arena, bool, n_nodes);
    if (!first_node || !slot || !is_head)
        return false;
    for (int32_t c = 0; c < n_cells;) {
        ax_placement alone;
        if (!ax_place_cells(cells + c, 1, &one_lane, arena, &alone))
            return false;
        int32_t width = ax_count_band(cells + c, n_cells - c, lanes);
        for (int32_t lane = 0; lane < width; lane++, c++) {
            for (int32_t node = 0; node < alone.n_nodes; node++) {
                slot[first_node[c] + node] = (n_rows + alone.slot[node]) * lanes + lane;
                is_head[first_node[c] + node] = alone.is_head[node];
            }
        }
        n_rows += alone.n_rows;
    }
    *out = (ax_placement){n_cells, n_nodes, n_rows, lanes, true, cells, first_node, slot, is_head};
    return true;
}

/* Gives a copy of a cell the arrays that it does not keep. */
static bool complete_membrane(ax_lowered_cell *cell, ax_arena *arena)
{
    if (cell->capacitance_nF)
        return true;
    const int64_t n_nodes = cell->n_nodes;
    double *values = AX_NEW(arena, double, 3 * n_nodes);
    if (!values)
        return false;
    cell->capacitance_nF = values;
    cell->leak_uS = values + n_nodes;
    cell->leak_drive_nA = values + 2 * n_nodes;
    return cell->membrane_source.fill(&cell->membrane_source, values);
}

double *ax_make_cable(const ax_placement *placement, const ax_backend_settings *settings,
                      ax_arena *arena)
{
    int64_t n_slots = (int64_t)placement->n_rows * placement->lanes;
    double *axial_uS = AX_NEW(arena, double, AX_CABLE_ARRAYS *n_slots);
    if (!axial_uS)
        return NULL;
    double *capacitive_uS = axial_uS + n_slots, *fixed_uS = axial_uS + 2 * n_slots;
    double *leak_drive_nA = axial_uS + 3 * n_slots;
    for (int64_t slot = 0; slot < n_slots; slot++)
        fixed_uS[slot] = 1;
    double implicit_ms = ax_implicit_ms(settings);
    for (int32_t c = 0; c < placement->n_cells; c++) {
        ax_lowered_cell cell = *placement->cells[c];
        if (!complete_membrane(&cell, arena))
            return NULL;
        const bool *is_head = placement->is_head + placement->first_node[c];
        for (int32_t node = 0; node < cell.n_nodes; node++) {
            int32_t slot = ax_slot_of(placement, c, node);
            if (node > 0)
                axial_uS[slot] = is_head[node] ? -cell.axial_uS[node] : cell.axial_uS[node];
            capacitive_uS[slot] = cell.capacitance_nF[node] / implicit_ms;
            fixed_uS[slot] = capacitive_uS[slot] + cell.leak_uS[node];
            leak_drive_nA[slot] = cell.leak_drive_nA[node];
        }
    }
    return axial_uS;
}
