/* How cells and GPUs are shared out, and what a dry run makes up. None of it needs MPI. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/ranks/dry_run.h"
#include "engine/ranks/node.h"
#include "engine/simulation/partition.h"
#include "runner.h"

enum { N_SMALL = 1000, N_LARGE = 70, N_CELLS = N_SMALL + N_LARGE };

static const ax_cell_type types[] = {{.lowered.n_nodes = 1}, {.lowered.n_nodes = 40}};
static const int32_t type_numbers[] = {0, 1};
static const ax_population populations[] = {
    {.count = N_SMALL, .n_cell_types = 1, .cell_types = type_numbers, .sources_per_cell = 1},
    {.count = N_LARGE,
     .n_cell_types = 1,
     .cell_types = type_numbers + 1,
     .first_cell = N_SMALL,
     .first_source = N_SMALL,
     .sources_per_cell = 2}};

static axil_model plain_model(void)
{
    return (axil_model){.run.dt_ms = 0.1,
                        .n_cell_types = 2,
                        .cell_types = types,
                        .n_populations = 2,
                        .populations = populations,
                        .n_cells = N_CELLS};
}

static int32_t number_of(ax_cell_ref cell)
{
    return populations[cell.population].first_cell + cell.index;
}

/* Each cell must have one owner. */
static void find_owners(const axil_model *model, int32_t n_ranks, int32_t *owners)
{
    memset(owners, -1, N_CELLS * sizeof *owners);
    int32_t n_owned = 0;
    for (int32_t rank = 0; rank < n_ranks; rank++) {
        ax_arena arena = {0};
        ax_share share;
        ck_assert_int_eq(ax_choose_share(model, rank, n_ranks, &arena, &share, NULL), AXIL_OK);
        for (int32_t i = 0; i < share.n_cells; i++)
            owners[number_of(share.cells[i])] = rank;
        n_owned += share.n_cells;
        ax_arena_release(&arena);
    }
    ck_assert_int_eq(n_owned, N_CELLS);
    for (int32_t i = 0; i < N_CELLS; i++)
        ck_assert_int_ge(owners[i], 0);
}

START_TEST(ranks_get_equal_costs_and_some_of_each_population)
{
    int32_t n_ranks = (const int32_t[]){1, 2, 3, 8, 33}[_i], owners[N_CELLS];
    axil_model model = plain_model();
    find_owners(&model, n_ranks, owners);
    for (int32_t rank = 0; rank < n_ranks; rank++) {
        int n_small = 0, n_large = 0;
        for (int32_t i = 0; i < N_CELLS; i++)
            *(i < N_SMALL ? &n_small : &n_large) += owners[i] == rank;
        ck_assert_double_eq_tol(n_large, (double)N_LARGE / n_ranks, 1);
        /* With 33 ranks, three large cells alone are more than the mean of 115.2. */
        ck_assert_double_eq_tol(n_small + 40 * n_large, 3800.0 / n_ranks, n_ranks < 33 ? 1 : 5);
    }
}
END_TEST

START_TEST(incoming_connections_count)
{
    int64_t first[N_SMALL + 1] = {0};
    for (int32_t i = 1; i <= N_SMALL; i++)
        first[i] = 1000000;
    ax_projection into_first_cell = {.edges.first = first, .n_connections = first[N_SMALL]};
    axil_model model = plain_model();
    model.n_projections = 1;
    model.projections = &into_first_cell;
    int32_t owners[N_CELLS];
    find_owners(&model, 2, owners);
    for (int32_t i = 1; i < N_CELLS; i++)
        ck_assert_int_ne(owners[i], owners[0]);
}
END_TEST

START_TEST(coupled_cells_are_neighbours_in_one_group)
{
    /* The even cells, in seven clusters that run through both populations. */
    int32_t first_coupled[N_CELLS], first_end[N_CELLS + 1] = {0}, owners[N_CELLS];
    for (int32_t i = 0; i < N_CELLS; i++) {
        first_coupled[i] = i % 2 == 0 ? i % 14 : i;
        first_end[i + 1] = first_end[i] + (i % 2 == 0);
    }
    axil_model model = plain_model();
    model.first_coupled_cell = first_coupled;
    model.coupling = &(ax_coupling){.first_end = first_end};
    find_owners(&model, 3, owners);
    for (int32_t i = 0; i < N_CELLS; i++)
        ck_assert_int_eq(owners[i], owners[first_coupled[i]]);

    ax_arena arena = {0};
    ax_share share;
    ax_partition groups;
    ck_assert_int_eq(ax_choose_share(&model, 1, 3, &arena, &share, NULL), AXIL_OK);
    ck_assert_int_eq(
        ax_partition_cells(&model, &share, 16, 10 * (int64_t)_i, &arena, &groups, NULL), AXIL_OK);
    ck_assert_int_eq(groups.first_cell[groups.n_groups], share.n_cells);
    bool is_begun[N_CELLS] = {0};
    for (int32_t g = 0; g < groups.n_groups; g++) {
        for (int32_t i = groups.first_cell[g], last = -1; i < groups.first_cell[g + 1]; i++) {
            int32_t cluster = first_coupled[number_of(groups.cells[i])];
            ck_assert(cluster == last || !is_begun[cluster]);
            is_begun[last = cluster] = true;
        }
    }
    ax_arena_release(&arena);
}
END_TEST

START_TEST(when_a_whole_share_fires_so_does_every_other_cell_once)
{
    axil_model model = plain_model();
    ax_arena arena = {0};
    ax_share share;
    ck_assert_int_eq(ax_choose_share(&model, _i, 8, &arena, &share, NULL), AXIL_OK);
    ax_fired_list list = {0};
    ck_assert(AX_RESERVE(list.spikes, list.capacity, share.n_cells));
    for (; list.count < share.n_cells; list.count++) {
        ax_cell_ref cell = share.cells[list.count];
        int32_t source = cell.population == 0 ? cell.index : N_SMALL + 2 * cell.index + 1;
        list.spikes[list.count] = (ax_fired){.time_ms = 1, .source = source};
    }
    ck_assert(ax_make_up_spikes(&model, &share, &list) && ax_sort_fired(&list));
    ck_assert_int_eq(list.count, N_CELLS);
    for (int32_t i = 0; i < N_CELLS; i++)
        ck_assert_int_eq(list.spikes[i].source, i < N_SMALL ? i : 2 * i - N_SMALL + 1);
    ax_release_fired(&list);
    ax_arena_release(&arena);
}
END_TEST

/* A word for each rank, with a letter for each GPU that it sees: a capital if that is near. */
static void check_gpus(const char *ranks, const char *expected)
{
    ax_gpu_view views[8] = {0}, *view = views;
    for (const char *letter = ranks; *letter; letter++) {
        if (*letter == ' ') {
            view++;
            continue;
        }
        view->is_near[view->count] = *letter < 'a';
        view->address[view->count++] = *letter | ('a' - 'A');
    }
    int32_t count = (int32_t)(view - views) + 1;
    ax_deal_gpus(views, count);
    char chosen[9] = "";
    for (int32_t i = 0; i < count; i++)
        chosen[i] = (char)views[i].address[views[i].choice];
    ck_assert_str_eq(chosen, expected);
}

START_TEST(gpus_are_shared_evenly_and_then_by_nearness)
{
    check_gpus("ab ab ab", "aba");
    check_gpus("aB Ab", "ba");
    check_gpus("Ab Ab aB aB", "aabb");
    check_gpus("Ab Ab", "ab");
    check_gpus("abCD ABcd abCD ABcd", "cadb");
    check_gpus("ab Ab", "ba");
    check_gpus("ab a", "ba");
    check_gpus("ab ba", "ab");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shares");
    TCase *tests = add_case(suite, "shares");
    tcase_add_loop_test(tests, ranks_get_equal_costs_and_some_of_each_population, 0, 5);
    tcase_add_test(tests, incoming_connections_count);
    tcase_add_loop_test(tests, coupled_cells_are_neighbours_in_one_group, 0, 2);
    tcase_add_loop_test(tests, when_a_whole_share_fires_so_does_every_other_cell_once, 0, 2);
    tcase_add_test(tests, gpus_are_shared_evenly_and_then_by_nearness);
    return suite;
}
