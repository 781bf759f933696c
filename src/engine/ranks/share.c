#include "engine/ranks/share.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct load {
    double cost;
    int32_t rank;
} load;

/* Coupled cells. */
typedef struct cluster {
    double cost;
    int32_t first_cell;
} cluster;

/* The cells of a population that are coupled to none. */
typedef struct singles {
    double cost, largest_cost;
    int32_t population, count;
} singles;

typedef struct dealer {
    const axil_model *model;
    const ax_costs *costs;
    int32_t rank, n_ranks;
    ax_arena scratch;
    load *loads; /* A heap, with the least loaded rank first. */
    ax_cell_ref *own;
    int64_t n_own, own_capacity;
} dealer;

static bool is_lighter(load a, load b)
{
    return a.cost != b.cost ? a.cost < b.cost : a.rank < b.rank;
}

/* After the first rank's load has grown. */
static void restore_heap(dealer *deal)
{
    load *loads = deal->loads, moved = loads[0];
    int64_t at = 0;
    for (int64_t child = 1; child < deal->n_ranks; at = child, child = 2 * child + 1) {
        child += child + 1 < deal->n_ranks && is_lighter(loads[child + 1], loads[child]);
        if (!is_lighter(loads[child], moved))
            break;
        loads[at] = loads[child];
    }
    loads[at] = moved;
}

/* The first cell of its cluster, or -1 if it has no junctions. */
static int32_t cluster_of(const axil_model *model, ax_cell_ref cell)
{
    int32_t number = model->populations[cell.population].first_cell + cell.index;
    return ax_count_junction_ends(model, number) > 0 ? model->first_coupled_cell[number] : -1;
}

static bool keep(dealer *deal, ax_cell_ref cell)
{
    if (!AX_RESERVE(deal->own, deal->own_capacity, deal->n_own + 1))
        return false;
    deal->own[deal->n_own++] = cell;
    return true;
}

static int32_t count_simulated(const axil_model *model, int32_t population)
{
    return model->populations[population].n_cell_types > 0 ? model->populations[population].count
                                                           : 0;
}

static int compare_clusters(const void *left, const void *right)
{
    const cluster *a = left, *b = right;
    return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost)
                              : a->first_cell - b->first_cell;
}

/* Fills `clusters`, which has room for every cell, and returns how many there are. */
static int32_t list_clusters(const dealer *deal, cluster *clusters)
{
    const axil_model *model = deal->model;
    for (ax_cell_ref cell = {0}; cell.population < model->n_populations; cell.population++)
        for (cell.index = 0; cell.index < count_simulated(model, cell.population); cell.index++)
            if (cluster_of(model, cell) >= 0)
                clusters[cluster_of(model, cell)].cost += ax_cost_of(deal->costs, cell);
    int32_t count = 0;
    for (int32_t number = 0; number < model->n_cells; number++)
        if (clusters[number].cost > 0)
            clusters[count++] = (cluster){clusters[number].cost, number};
    return count;
}

static bool deal_clusters(dealer *deal)
{
    const axil_model *model = deal->model;
    bool *is_own = AX_NEW(&deal->scratch, bool, model->n_cells);
    cluster *clusters = AX_NEW(&deal->scratch, cluster, model->n_cells);
    if (!is_own || !clusters)
        return false;
    int32_t count = list_clusters(deal, clusters);
    qsort(clusters, (size_t)count, sizeof *clusters, compare_clusters);
    for (int32_t i = 0; i < count; i++) {
        is_own[clusters[i].first_cell] = deal->loads[0].rank == deal->rank;
        deal->loads[0].cost += clusters[i].cost;
        restore_heap(deal);
    }
    for (ax_cell_ref cell = {0}; cell.population < model->n_populations; cell.population++) {
        for (cell.index = 0; cell.index < count_simulated(model, cell.population); cell.index++) {
            int32_t first = cluster_of(model, cell);
            if (first >= 0 && is_own[first] && !keep(deal, cell))
                return false;
        }
    }
    return true;
}

/* The load that the lighter ranks would reach if this cost could be poured over them. */
static double level_after(const dealer *deal, double cost)
{
    double level = INFINITY;
    for (;;) {
        double sum = cost;
        int32_t n_below = 0;
        for (int32_t i = 0; i < deal->n_ranks; i++) {
            if (deal->loads[i].cost <= level) {
                sum += deal->loads[i].cost;
                n_below++;
            }
        }
        if (n_below == 0 || sum / n_below >= level)
            return level;
        level = sum / n_below;
    }
}

/* The lightest rank takes consecutive cells up to the level, and at least one. What a rank takes
 * too much, the next takes less, so that roundings do not pile up on the last. */
static bool deal_singles(dealer *deal, const singles *from)
{
    double level = from->count > deal->n_ranks ? level_after(deal, from->cost) : 0;
    double excess = 0;
    load *taker = &deal->loads[0];
    int32_t count = count_simulated(deal->model, from->population);
    for (ax_cell_ref cell = {.population = from->population}; cell.index < count; cell.index++) {
        if (cluster_of(deal->model, cell) >= 0)
            continue;
        double cost = ax_cost_of(deal->costs, cell);
        if (taker->cost + cost / 2 + excess > level) {
            excess += taker->cost - level;
            restore_heap(deal);
        }
        taker->cost += cost;
        if (taker->rank == deal->rank && !keep(deal, cell))
            return false;
    }
    restore_heap(deal);
    return true;
}

static singles survey_singles(const dealer *deal, int32_t population)
{
    singles found = {.population = population};
    int32_t count = count_simulated(deal->model, population);
    for (ax_cell_ref cell = {.population = population}; cell.index < count; cell.index++) {
        if (cluster_of(deal->model, cell) >= 0)
            continue;
        double cost = ax_cost_of(deal->costs, cell);
        found.cost += cost;
        found.largest_cost = AX_MAX(found.largest_cost, cost);
        found.count++;
    }
    return found;
}

static int compare_singles(const void *left, const void *right)
{
    const singles *a = left, *b = right;
    if (a->largest_cost == b->largest_cost)
        return a->population - b->population;
    return a->largest_cost < b->largest_cost ? 1 : -1;
}

/* What is large goes first, so that small cells even out the rest. */
static bool deal_all(dealer *deal)
{
    const axil_model *model = deal->model;
    deal->loads = AX_NEW(&deal->scratch, load, deal->n_ranks);
    singles *populations = AX_NEW(&deal->scratch, singles, model->n_populations);
    if (!deal->loads || !populations)
        return false;
    for (int32_t i = 0; i < deal->n_ranks; i++)
        deal->loads[i].rank = i;
    if (model->first_coupled_cell && !deal_clusters(deal))
        return false;
    for (int32_t p = 0; p < model->n_populations; p++)
        populations[p] = survey_singles(deal, p);
    qsort(populations, (size_t)model->n_populations, sizeof *populations, compare_singles);
    for (int32_t p = 0; p < model->n_populations; p++)
        if (!deal_singles(deal, &populations[p]))
            return false;
    return true;
}

static double measure_imbalance(const dealer *deal)
{
    double sum = 0, most = 0;
    for (int32_t i = 0; i < deal->n_ranks; i++) {
        sum += deal->loads[i].cost;
        most = AX_MAX(most, deal->loads[i].cost);
    }
    return sum > 0 ? most * deal->n_ranks / sum : 1;
}

static bool take_share(dealer *deal, ax_arena *arena, ax_share *out)
{
    if (!deal_all(deal))
        return false;
    ax_cell_ref *cells = AX_NEW(arena, ax_cell_ref, deal->n_own);
    if (!cells)
        return false;
    if (deal->n_own > 0)
        memcpy(cells, deal->own, (size_t)deal->n_own * sizeof *cells);
    qsort(cells, (size_t)deal->n_own, sizeof *cells, ax_compare_cells);
    *out = (ax_share){deal->costs, (int32_t)deal->n_own,  cells,
                      0,           deal->model->n_copies, measure_imbalance(deal)};
    return true;
}

static bool take_all(const dealer *deal, ax_arena *arena, ax_share *out)
{
    const axil_model *model = deal->model;
    ax_cell_ref *cells = AX_NEW(arena, ax_cell_ref, model->n_cells);
    *out = (ax_share){deal->costs, model->n_cells, cells, 0, model->n_copies, 1};
    for (int32_t p = 0, number = 0; cells && p < model->n_populations; p++)
        for (int32_t i = 0; i < count_simulated(model, p); i++)
            cells[number++] = (ax_cell_ref){p, i, 0};
    return cells != NULL;
}

/* Copies need nothing of each other, which is worth a little imbalance. */
static bool take_copies_if_even(const dealer *deal, ax_arena *arena, ax_share *out)
{
    int64_t n_copies = deal->model->n_copies, n_ranks = deal->n_ranks;
    int64_t most_copies = (n_copies + n_ranks - 1) / n_ranks;
    double imbalance = (double)(most_copies * n_ranks) / (double)n_copies;
    if (n_copies < n_ranks || imbalance > 1.1 * out->imbalance)
        return true;
    if (!take_all(deal, arena, out))
        return false;
    out->first_copy = (int32_t)(deal->rank * n_copies / n_ranks);
    out->n_copies = (int32_t)((deal->rank + 1) * n_copies / n_ranks) - out->first_copy;
    out->imbalance = imbalance;
    return true;
}

axil_status ax_choose_share(const axil_model *model, int32_t rank, int32_t n_ranks, ax_arena *arena,
                            ax_share *out, axil_error **err)
{
    dealer deal = {
        .model = model, .costs = ax_estimate_costs(model, arena), .rank = rank, .n_ranks = n_ranks};
    bool is_done = deal.costs && (n_ranks > 1 ? take_share(&deal, arena, out) &&
                                                    take_copies_if_even(&deal, arena, out)
                                              : take_all(&deal, arena, out));
    free(deal.own);
    ax_arena_release(&deal.scratch);
    return is_done ? AXIL_OK : ax_out_of_memory(err);
}
