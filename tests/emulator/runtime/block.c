/* The schedule is the most lopsided that barriers allow: a thread runs alone until it meets one,
 * and a warp runs alone until it meets the block's. */
#include "block.h"

#include <fenv.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "fault.h"
#include "fiber.h"
#include "region.h"
#include "settings.h"

enum { SHARED_ALIGNMENT = 16 };

typedef enum stop { AT_WARP_BARRIER, AT_BLOCK_BARRIER, AT_END } stop;

typedef struct device_thread {
    ax_fiber fiber;
    struct device_thread *next; /* In its warp's present round. */
    unsigned index;
    stop stop;
    const char *site;
} device_thread;

ax_thread_position ax_position;

static device_thread threads[AX_MAX_BLOCK_SIZE];
static unsigned n_started;
static device_thread scheduler, *running;
static pthread_t host_thread;
static const ax_grid *grid;
static ax_region shared_memory;
static bool any_vote, barrier_result;
static uint64_t random_state;

static void switch_to(device_thread *next)
{
    device_thread *previous = running;
    running = next;
    ax_position.thread.x = next->index;
    ax_fiber_switch(&previous->fiber, &next->fiber);
}

static void give_way(stop reason, const char *site)
{
    running->stop = reason;
    running->site = site;
    switch_to(running->next);
}

int ax_block_barrier(const char *site, int vote)
{
    any_vote |= vote != 0;
    give_way(AT_BLOCK_BARRIER, site);
    return barrier_result;
}

void ax_warp_barrier(const char *site)
{
    give_way(AT_WARP_BARRIER, site);
}

void *ax_dynamic_shared_memory(void)
{
    return shared_memory.start;
}

/* A fiber serves every block of every launch, so no frame is ever abandoned. */
static void thread_main(void)
{
    for (;;) {
        grid->kernel->run(grid->argument);
        give_way(AT_END, "the end of the kernel");
    }
}

static unsigned random_below(unsigned limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(((random_state >> 32) * limit) >> 32);
}

static void choose_order(unsigned *order, unsigned n)
{
    ax_order wanted = ax_settings.order;
    for (unsigned i = 0; i < n; i++) {
        order[i] = wanted == AX_BACKWARDS ? n - 1 - i : i;
        if (wanted == AX_SHUFFLED) {
            unsigned other = random_below(i + 1);
            order[i] = order[other];
            order[other] = i;
        }
    }
}

static _Noreturn void diverged(const device_thread *one, const device_thread *other)
{
    ax_fault("divergent barrier in block %u of %s: thread %u is at %s, thread %u at %s",
             ax_position.block.x, grid->kernel->name, one->index, one->site, other->index,
             other->site);
}

/* Takes each lane to its next stop. Lanes hand over directly, which halves the switches. */
static void run_round(device_thread *lanes, unsigned n_lanes)
{
    unsigned order[AX_WARP_SIZE];
    choose_order(order, n_lanes);
    device_thread *first = &scheduler;
    for (unsigned i = n_lanes; i-- > 0;) {
        device_thread *lane = &lanes[order[i]];
        if (lane->stop != AT_END) {
            lane->next = first;
            first = lane;
        }
    }
    switch_to(first);
}

/* As in CUDA, a warp's barrier may be met at different sites, and ignores lanes that ended. */
static void run_warp(device_thread *lanes, unsigned n_lanes)
{
    for (;;) {
        run_round(lanes, n_lanes);
        const device_thread *stopped[AT_END + 1] = {0};
        for (unsigned i = 0; i < n_lanes; i++)
            stopped[lanes[i].stop] = &lanes[i];
        if (!stopped[AT_WARP_BARRIER])
            return;
        if (stopped[AT_BLOCK_BARRIER])
            diverged(stopped[AT_WARP_BARRIER], stopped[AT_BLOCK_BARRIER]);
    }
}

static void run_to_block_barrier(void)
{
    unsigned n_warps = (grid->block_size + AX_WARP_SIZE - 1) / AX_WARP_SIZE;
    unsigned order[AX_MAX_BLOCK_SIZE / AX_WARP_SIZE];
    choose_order(order, n_warps);
    any_vote = false;
    for (unsigned i = 0; i < n_warps; i++) {
        unsigned first = order[i] * AX_WARP_SIZE, n_left = grid->block_size - first;
        run_warp(&threads[first], n_left < AX_WARP_SIZE ? n_left : AX_WARP_SIZE);
    }
    barrier_result = any_vote;
    for (unsigned i = 1; i < grid->block_size; i++)
        if (threads[i].site != threads[0].site && strcmp(threads[i].site, threads[0].site) != 0)
            diverged(&threads[0], &threads[i]);
}

static void run_block(unsigned block)
{
    ax_position.block.x = block;
    ax_poison(shared_memory.start, shared_memory.bytes);
    for (unsigned i = 0; i < grid->block_size; i++)
        threads[i].stop = AT_BLOCK_BARRIER;
    do
        run_to_block_barrier();
    while (threads[0].stop != AT_END);
    if (!ax_region_is_intact(&shared_memory))
        ax_fault("block %u of %s wrote outside its %zu bytes of shared memory", block,
                 grid->kernel->name, shared_memory.bytes);
}

static void start_threads(unsigned n)
{
    for (; n_started < n; n_started++) {
        threads[n_started].index = n_started;
        ax_fiber_create(&threads[n_started].fiber, thread_main, n_started);
    }
}

static void release_shared_memory(void)
{
    if (shared_memory.pages)
        ax_region_unmap(&shared_memory);
    shared_memory = (ax_region){0};
}

/* Mapping costs more than a small launch does. */
static bool prepare_shared_memory(size_t bytes)
{
    if (shared_memory.pages && ax_region_reuse(&shared_memory, bytes, SHARED_ALIGNMENT))
        return true;
    release_shared_memory();
    return ax_region_map(&shared_memory, bytes, SHARED_ALIGNMENT);
}

void ax_run_grid(const ax_grid *launched)
{
    unsigned *order = calloc(launched->n_blocks, sizeof *order);
    if (!order || !prepare_shared_memory(launched->shared_bytes))
        ax_fault("the host has no memory to run %s", launched->kernel->name);
    if (n_started == 0)
        random_state = (uint64_t)ax_settings.seed;
    start_threads(launched->block_size);
    choose_order(order, launched->n_blocks);
    ax_position.block_size.x = launched->block_size;
    ax_position.grid_size.x = launched->n_blocks;

    /* The host thread's rounding and flushing modes do not reach a device. */
    fenv_t host_environment;
    (void)fegetenv(&host_environment);
    (void)fesetenv(FE_DFL_ENV);
    ax_fiber_adopt_caller(&scheduler.fiber);
    running = &scheduler;
    host_thread = pthread_self();
    grid = launched;
    for (unsigned i = 0; i < launched->n_blocks; i++)
        run_block(order[i]);
    grid = NULL;
    (void)fesetenv(&host_environment);

    free(order);
}

const ax_emulated_kernel *ax_running_kernel(void)
{
    return grid && pthread_equal(host_thread, pthread_self()) ? grid->kernel : NULL;
}

void ax_release_threads(void)
{
    while (n_started > 0)
        ax_fiber_destroy(&threads[--n_started].fiber);
    release_shared_memory();
}
