#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/placement.h"
#include "support/pool.h"

enum { MOST_WORKERS = 16, MOST_TASKS = 200 };
static const int sizes[] = {1, 2, 3, MOST_WORKERS};

static ax_pool *make_pool(int64_t threads)
{
    ax_pool *pool = NULL;
    ck_assert_int_eq(ax_pool_create(threads, &pool, NULL), AXIL_OK);
    return pool;
}

static cpu_set_t own_cpus(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

/* Not atomic, so that ThreadSanitizer checks the pool's ordering. */
typedef struct tally {
    int n_workers, visits[MOST_TASKS];
    volatile bool busy[MOST_WORKERS];
} tally;

static axil_status visit(void *context, int64_t task, int worker, axil_error **err)
{
    tally *counts = context;
    if (worker >= counts->n_workers || counts->busy[worker])
        return ax_fail(err, AXIL_E_PLATFORM, "worker %d is not free", worker);
    counts->busy[worker] = true;
    counts->visits[task]++;
    if (task % 64 == 1)
        sched_yield();
    counts->busy[worker] = false;
    return AXIL_OK;
}

static bool runs_each_task_once(ax_pool *pool, int n_tasks)
{
    tally counts = {.n_workers = ax_pool_size(pool)};
    bool right = ax_pool_run(pool, n_tasks, visit, &counts, NULL) == AXIL_OK;
    for (int i = 0; i < MOST_TASKS; i++)
        right = right && counts.visits[i] == (i < n_tasks);
    return right;
}

START_TEST(every_task_runs_once)
{
    ax_pool *pool = make_pool(sizes[_i]);
    ck_assert_int_eq(ax_pool_size(pool), sizes[_i]);
    for (int n_tasks = 0; n_tasks <= MOST_TASKS; n_tasks++) {
        ck_assert(runs_each_task_once(pool, n_tasks));
        /* Pauses on both sides of the time for which workers spin. */
        if (n_tasks % 2 == 0)
            usleep(2 * n_tasks);
    }
    ax_pool_destroy(pool);
    ck_assert(runs_each_task_once(NULL, 5));
}
END_TEST

static axil_status fail_from_17(void *context, int64_t task, int worker, axil_error **err)
{
    (void)context, (void)worker;
    if (task == 17)
        usleep(500);
    if (task < 17)
        return AXIL_OK;
    return ax_fail(err, task == 17 ? AXIL_E_NUMERICAL : AXIL_E_INPUT, "task %d", (int)task);
}

START_TEST(the_lowest_failure_wins_even_when_it_is_the_slowest)
{
    ax_pool *pool = make_pool(sizes[_i]);
    for (int n_tasks = 18; n_tasks < 60; n_tasks++) {
        axil_error *error = NULL;
        ck_assert_int_eq(ax_pool_run(pool, n_tasks, fail_from_17, NULL, &error), AXIL_E_NUMERICAL);
        ck_assert_str_eq(axil_error_message(error), "task 17");
        axil_error_destroy(error);
    }
    ck_assert_int_eq(ax_pool_run(pool, 60, fail_from_17, NULL, NULL), AXIL_E_NUMERICAL);
    ck_assert(runs_each_task_once(pool, 60));
    ax_pool_destroy(pool);
}
END_TEST

static axil_status first_waits_for_the_rest(void *context, int64_t task, int worker,
                                            axil_error **err)
{
    (void)worker, (void)err;
    atomic_int *n_begun = context;
    atomic_fetch_add(n_begun, 1);
    while (task == 0 && atomic_load(n_begun) < MOST_TASKS)
        usleep(100);
    return AXIL_OK;
}

START_TEST(tasks_behind_a_slow_one_are_taken_by_others)
{
    ax_pool *pool = make_pool(2);
    atomic_int n_begun = 0;
    ck_assert_int_eq(ax_pool_run(pool, MOST_TASKS, first_waits_for_the_rest, &n_begun, NULL),
                     AXIL_OK);
    ck_assert_int_eq(n_begun, MOST_TASKS);
    ax_pool_destroy(pool);
}
END_TEST

/* What each worker saw while all of them were inside a task. */
typedef struct meeting {
    int n_expected;
    atomic_int n_arrived;
    int64_t task[MOST_WORKERS];
    pthread_t thread[MOST_WORKERS];
    sigset_t blocked[MOST_WORKERS];
    cpu_set_t cpus[MOST_WORKERS];
} meeting;

static axil_status attend(void *context, int64_t task, int worker, axil_error **err)
{
    (void)err;
    meeting *seen = context;
    seen->task[worker] = task;
    seen->thread[worker] = pthread_self();
    seen->cpus[worker] = own_cpus();
    pthread_sigmask(SIG_BLOCK, NULL, &seen->blocked[worker]);
    atomic_fetch_add(&seen->n_arrived, 1);
    while (atomic_load(&seen->n_arrived) < seen->n_expected)
        usleep(100);
    return AXIL_OK;
}

static bool meet(ax_pool *pool, meeting *seen)
{
    *seen = (meeting){.n_expected = ax_pool_size(pool)};
    return ax_pool_run(pool, seen->n_expected, attend, seen, NULL) == AXIL_OK;
}

START_TEST(workers_keep_their_threads_and_shares_across_a_sleep)
{
    ax_pool *pool = make_pool(sizes[_i]);
    meeting first, second;
    ck_assert(meet(pool, &first));
    usleep(5000);
    ck_assert(meet(pool, &second));
    ck_assert(pthread_equal(first.thread[0], pthread_self()));
    for (int i = 0; i < sizes[_i]; i++) {
        ck_assert(pthread_equal(first.thread[i], second.thread[i]));
        ck_assert_int_eq(second.task[i], i);
    }
    ax_pool_destroy(pool);
}
END_TEST

START_TEST(only_workers_are_bound_and_block_signals)
{
    cpu_set_t allowed = own_cpus(), within;
    ax_pool *pool = make_pool(2);
    meeting seen;
    ck_assert(meet(pool, &seen));
    ck_assert(CPU_EQUAL(&seen.cpus[0], &allowed));
    ck_assert(!sigismember(&seen.blocked[0], SIGINT));
    ck_assert(sigismember(&seen.blocked[1], SIGINT));
    CPU_AND(&within, &seen.cpus[1], &allowed);
    ck_assert(CPU_EQUAL(&within, &seen.cpus[1]));
    if (CPU_COUNT(&allowed) > 1)
        ck_assert_int_lt(CPU_COUNT(&within), CPU_COUNT(&allowed));
    ax_pool_destroy(pool);
}
END_TEST

static int size_for(int64_t threads)
{
    ax_pool *pool = make_pool(threads);
    int size = ax_pool_size(pool);
    ax_pool_destroy(pool);
    return size;
}

START_TEST(counts_follow_the_allowed_cores)
{
    cpu_set_t allowed = own_cpus(), one;
    int all = size_for(0);
    ck_assert(all >= 1 && all <= CPU_COUNT(&allowed));
    ck_assert_int_eq(size_for(-1), AX_MAX(1, all - 1));
    ck_assert_int_eq(size_for(INT64_MIN), 1);
    ck_assert_int_eq(size_for(4096), 4096);

    int cpu = sched_getcpu();
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ck_assert_int_eq(size_for(0), 1);
    ck_assert_int_eq(size_for(3), 3);
    ck_assert_int_eq(sched_setaffinity(0, sizeof allowed, &allowed), 0);
}
END_TEST

START_TEST(hardware_threads_of_one_core_count_once)
{
    ck_assert_int_eq(setenv("HWLOC_SYNTHETIC", "package:1 core:1 pu:1024", 1), 0);
    ck_assert_int_eq(size_for(0), 1);
    ck_assert_int_eq(unsetenv("HWLOC_SYNTHETIC"), 0);
}
END_TEST

START_TEST(too_many_threads_is_an_input_error)
{
    ax_pool *pool = NULL;
    axil_error *error = NULL;
    ck_assert_int_eq(ax_pool_create(4097, &pool, &error), AXIL_E_INPUT);
    ck_assert_ptr_null(pool);
    assert_contains(axil_error_message(error), "threads is 4097; expected at most 4096");
    axil_error_destroy(error);
}
END_TEST

START_TEST(a_forked_child_can_use_or_destroy_the_pool)
{
    ax_pool *pool = make_pool(3);
    meeting seen;
    ck_assert(meet(pool, &seen));
    pid_t child = fork();
    if (child == 0) {
        bool only_destroy = _i == 0;
        bool right = only_destroy || (meet(pool, &seen) && runs_each_task_once(pool, 50));
        ax_pool_destroy(pool);
        _exit(right ? 0 : 1);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ck_assert(meet(pool, &seen));
    ax_pool_destroy(pool);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pool");
    TCase *tasks = add_case(suite, "tasks");
    int n_sizes = AX_COUNT_OF(sizes);
    tcase_add_loop_test(tasks, every_task_runs_once, 0, n_sizes);
    tcase_add_loop_test(tasks, the_lowest_failure_wins_even_when_it_is_the_slowest, 0, n_sizes);
    tcase_add_loop_test(tasks, workers_keep_their_threads_and_shares_across_a_sleep, 0, n_sizes);
    tcase_add_test(tasks, tasks_behind_a_slow_one_are_taken_by_others);
    TCase *placement = add_case(suite, "placement");
    tcase_add_test(placement, only_workers_are_bound_and_block_signals);
    tcase_add_test(placement, counts_follow_the_allowed_cores);
    tcase_add_test(placement, hardware_threads_of_one_core_count_once);
    tcase_add_test(placement, too_many_threads_is_an_input_error);
    tcase_add_loop_test(add_case(suite, "fork"), a_forked_child_can_use_or_destroy_the_pool, 0, 2);
    return suite;
}
