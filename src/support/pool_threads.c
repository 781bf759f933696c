/* The pool, on POSIX threads.
 *
 * The caller deals out the tasks, opens a gate, and works as worker 0. Others join while the gate
 * is open. When no task is left to take, the caller closes it and waits only for those inside, so
 * a worker that is slow to wake delays nothing. */
#include "support/pool.h"

#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/placement.h"

/* Outlasts another thread's last task of a period: waking from sleep is slow in virtual machines.
 */
static const double spin_seconds = 2e-3;

/* The gate is one word: the run's number, two flags, and the count of workers inside. */
enum { GATE_OPEN = 1 << 16, GATE_QUIT = 1 << 17, GATE_RUN = 1 << 18, GATE_INSIDE = GATE_OPEN - 1 };
_Static_assert((int)AX_MOST_THREADS <= (int)GATE_INSIDE, "the gate must count every worker");

/* The owner takes tasks from the front and others from the back, so that much the same tasks
 * move on every run. Each first draws from `unclaimed`, which keeps the ends from crossing. */
typedef struct task_share {
    _Alignas(AX_CACHE_LINE_BYTES) _Atomic int64_t unclaimed;
    _Atomic int64_t back;
    int64_t front;
} task_share;

typedef struct task_failure {
    int64_t task;
    axil_status status;
    axil_error *error;
} task_failure;

typedef struct pool_worker {
    task_share share;
    ax_pool *pool;
    pthread_t thread;
    sem_t alarm;
    atomic_bool asleep;
    task_failure failure; /* Its lowest in this run. */
} pool_worker;

struct ax_pool {
    _Atomic uint64_t gate;

    /* The present run: written only while the gate is closed and nobody is inside. */
    ax_task_fn run;
    void *context;
    int n_shares;

    /* Read for every task, so kept off the gate's cache line. */
    _Alignas(AX_CACHE_LINE_BYTES) _Atomic int64_t lowest_failed;
    ax_placement placement;
    pid_t process; /* The one in which the threads live. */
    int n_started; /* Counts the caller. */
    pool_worker workers[];
};

static void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

typedef bool (*gate_test)(uint64_t gate, uint64_t last_run);

static bool has_news(uint64_t gate, uint64_t last_run)
{
    return (gate & GATE_QUIT) || gate / GATE_RUN != last_run;
}

static bool is_empty(uint64_t gate, uint64_t last_run)
{
    (void)last_run;
    return (gate & GATE_INSIDE) == 0;
}

/* Returns the gate once it passes the test. Whoever makes it pass must then call wake. */
static uint64_t await_gate(pool_worker *self, gate_test passes, uint64_t last_run)
{
    ax_pool *pool = self->pool;
    uint64_t gate = atomic_load(&pool->gate);
    if (!passes(gate, last_run) && !pool->placement.oversubscribed) {
        double deadline_seconds = ax_now_seconds() + spin_seconds;
        do {
            relax();
            gate = atomic_load(&pool->gate);
        } while (!passes(gate, last_run) && ax_now_seconds() < deadline_seconds);
    }
    while (!passes(gate, last_run)) {
        /* Announcing before looking again means that either we see the change or it sees us. */
        atomic_store(&self->asleep, true);
        if (!passes(atomic_load(&pool->gate), last_run))
            sem_wait(&self->alarm);
        atomic_store(&self->asleep, false);
        gate = atomic_load(&pool->gate);
    }
    return gate;
}

static void wake(pool_worker *worker)
{
    if (atomic_load(&worker->asleep) && atomic_exchange(&worker->asleep, false))
        sem_post(&worker->alarm);
}

static void run_task(ax_pool *pool, int worker, int64_t task)
{
    /* Tasks below a failed one still run, since one of them may be the lowest to fail. */
    int64_t lowest = atomic_load(&pool->lowest_failed);
    if (task > lowest)
        return;
    axil_error *error = NULL;
    axil_status status = pool->run(pool->context, task, worker, &error);
    if (status == AXIL_OK)
        return;
    task_failure *failure = &pool->workers[worker].failure;
    axil_error_destroy(failure->error);
    *failure = (task_failure){task, status, error};
    while (task < lowest && !atomic_compare_exchange_weak(&pool->lowest_failed, &lowest, task))
        relax();
}

static bool claim(task_share *share)
{
    return atomic_load(&share->unclaimed) > 0 && atomic_fetch_sub(&share->unclaimed, 1) > 0;
}

static void take_tasks(ax_pool *pool, int worker)
{
    int n_shares = pool->n_shares;
    if (worker >= n_shares)
        return;
    task_share *own = &pool->workers[worker].share;
    while (claim(own))
        run_task(pool, worker, own->front++);
    for (int i = 1; i < n_shares; i++) {
        task_share *other = &pool->workers[(worker + i) % n_shares].share;
        while (claim(other))
            run_task(pool, worker, atomic_fetch_sub(&other->back, 1) - 1);
    }
}

static void *serve(void *argument)
{
    pool_worker *self = argument;
    ax_pool *pool = self->pool;
    for (uint64_t last_run = 0;;) {
        uint64_t gate = await_gate(self, has_news, last_run);
        while ((gate & GATE_OPEN) && !atomic_compare_exchange_weak(&pool->gate, &gate, gate + 1))
            relax();
        if (gate & GATE_QUIT)
            return NULL;
        last_run = gate / GATE_RUN;
        if (!(gate & GATE_OPEN))
            continue;
        take_tasks(pool, (int)(self - pool->workers));
        bool last_out = (atomic_fetch_sub(&pool->gate, 1) & (GATE_OPEN | GATE_INSIDE)) == 1;
        if (last_out)
            wake(&pool->workers[0]);
    }
}

/* Leaves the pool with no threads but the caller. Also serves in a forked child, which has the
 * workers' records without the workers. */
static void reset_workers(ax_pool *pool)
{
    atomic_store(&pool->gate, 0);
    pool->process = getpid();
    pool->n_started = 1;
    for (int i = 0; i < pool->placement.n_threads; i++) {
        pool->workers[i] = (pool_worker){.pool = pool};
        sem_init(&pool->workers[i].alarm, 0, 0);
    }
}

static void stop_threads(ax_pool *pool)
{
    atomic_fetch_or(&pool->gate, GATE_QUIT);
    for (int i = 1; i < pool->n_started; i++)
        wake(&pool->workers[i]);
    for (int i = 1; i < pool->n_started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    for (int i = 0; i < pool->placement.n_threads; i++)
        sem_destroy(&pool->workers[i].alarm);
}

/* Signals belong to the application's threads. Faults stay unblocked, to reach crash handlers. */
static void block_signals(sigset_t *previous)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked;
    sigfillset(&blocked);
    for (int i = 0; i < AX_COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, previous);
}

static axil_status start_threads(ax_pool *pool, axil_error **err)
{
    int n_threads = pool->placement.n_threads;
    /* The caller is never bound; it is left the place where it already runs. */
    int callers_place = ax_placement_current(&pool->placement);
    sigset_t callers_signals;
    block_signals(&callers_signals);
    int cause = 0;
    for (; pool->n_started < n_threads; pool->n_started++) {
        pool_worker *worker = &pool->workers[pool->n_started];
        cause = pthread_create(&worker->thread, NULL, serve, worker);
        if (cause != 0)
            break;
        int place = (callers_place + pool->n_started) % n_threads;
        ax_placement_bind(&pool->placement, place, worker->thread);
    }
    pthread_sigmask(SIG_SETMASK, &callers_signals, NULL);
    if (cause == 0)
        return AXIL_OK;
    int n_started = pool->n_started;
    stop_threads(pool);
    reset_workers(pool);
    return ax_fail(err, AXIL_E_PLATFORM, "could start only %d of %d threads: %s; ask for fewer",
                   n_started, n_threads, strerror(cause));
}

axil_status ax_pool_create(int64_t threads, ax_pool **out, axil_error **err)
{
    *out = NULL;
    ax_placement placement;
    AX_TRY(ax_placement_plan(threads, &placement, err));
    size_t bytes = sizeof(ax_pool) + (size_t)placement.n_threads * sizeof(pool_worker);
    ax_pool *pool = aligned_alloc(_Alignof(ax_pool), bytes);
    if (!pool) {
        ax_placement_release(&placement);
        return ax_out_of_memory(err);
    }
    *pool = (ax_pool){.placement = placement};
    reset_workers(pool);
    *out = pool;
    return AXIL_OK;
}

void ax_pool_destroy(ax_pool *pool)
{
    if (!pool)
        return;
    if (pool->process == getpid())
        stop_threads(pool);
    ax_placement_release(&pool->placement);
    free(pool);
}

int ax_pool_size(const ax_pool *pool)
{
    return pool ? pool->placement.n_threads : 1;
}

static void deal_tasks(ax_pool *pool, int64_t n_tasks)
{
    pool->n_shares = (int)AX_MIN(n_tasks, pool->placement.n_threads);
    int64_t next = 0;
    for (int i = 0; i < pool->n_shares; i++) {
        int64_t count = n_tasks / pool->n_shares + (i < n_tasks % pool->n_shares);
        task_share *share = &pool->workers[i].share;
        share->front = next;
        next += count;
        atomic_store_explicit(&share->back, next, memory_order_relaxed);
        atomic_store_explicit(&share->unclaimed, count, memory_order_relaxed);
    }
}

static axil_status take_lowest_failure(ax_pool *pool, axil_error **err)
{
    int64_t lowest = atomic_load(&pool->lowest_failed);
    axil_status status = AXIL_OK;
    for (int i = 0; lowest < INT64_MAX && i < pool->n_shares; i++) {
        task_failure *failure = &pool->workers[i].failure;
        bool is_lowest = failure->status != AXIL_OK && failure->task == lowest;
        if (is_lowest)
            status = failure->status;
        if (is_lowest && err)
            *err = failure->error;
        else
            axil_error_destroy(failure->error);
        *failure = (task_failure){0};
    }
    return status;
}

axil_status ax_pool_run(ax_pool *pool, int64_t n_tasks, ax_task_fn run, void *context,
                        axil_error **err)
{
    if (n_tasks <= 1 || ax_pool_size(pool) == 1) {
        for (int64_t task = 0; task < n_tasks; task++)
            AX_TRY(run(context, task, 0, err));
        return AXIL_OK;
    }
    if (pool->process != getpid())
        reset_workers(pool);
    if (pool->n_started == 1)
        AX_TRY(start_threads(pool, err));

    pool->run = run;
    pool->context = context;
    atomic_store_explicit(&pool->lowest_failed, INT64_MAX, memory_order_relaxed);
    deal_tasks(pool, n_tasks);
    atomic_fetch_add(&pool->gate, GATE_RUN + GATE_OPEN);
    for (int i = 1; i < pool->n_shares; i++)
        wake(&pool->workers[i]);
    take_tasks(pool, 0);
    atomic_fetch_sub(&pool->gate, GATE_OPEN);
    await_gate(&pool->workers[0], is_empty, 0);
    return take_lowest_failure(pool, err);
}
