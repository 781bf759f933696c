/* Sorting, the calendar and batches, against plainly sorted lists. */
#include <math.h>
#include <stdlib.h>

#include "engine/events/batch.h"
#include "engine/events/steps.h"
#include "random.h"
#include "runner.h"

static const double dt_ms = 0.025;

START_TEST(sorting_by_key_is_stable)
{
    static const int32_t counts[] = {0, 1, 16, 17, 300, 5000};
    static const int32_t limits[] = {1, 2, 33, 2048, 2049, 1000000, INT32_MAX};
    static ax_keyed given[5000], items[5000], scratch[5000];
    uint64_t seed = 1;
    int32_t count = counts[_i];
    for (int l = 0; l < AX_COUNT_OF(limits); l++) {
        for (int32_t i = 0; i < count; i++)
            items[i] = given[i] = (ax_keyed){random_below(&seed, limits[l]), i};
        ax_sort_by_key(items, scratch, count, limits[l]);
        bool in_order = true;
        for (int32_t i = 0; i < count; i++) {
            ax_keyed item = items[i], before = i > 0 ? items[i - 1] : (ax_keyed){-1, -1};
            in_order &= item.key == given[item.index].key;
            in_order &= item.key != before.key ? item.key > before.key : item.index > before.index;
        }
        ck_assert(in_order);
    }
}
END_TEST

START_TEST(an_event_at_the_half_step_waits)
{
    ck_assert_int_eq(ax_delivery_step(0, dt_ms), 0);
    for (int64_t step = 0; step < 100000; step += 997) {
        double half_ms = ((double)step + 0.5) * dt_ms;
        ck_assert_int_eq(ax_delivery_step(half_ms - 2e-9, dt_ms), step);
        ck_assert_int_eq(ax_delivery_step(half_ms - 0.5e-9, dt_ms), step + 1);
    }
    ck_assert_int_eq(ax_delivery_step(1e300, dt_ms), AX_NEVER);
    ck_assert_int_eq(ax_delivery_step(INFINITY, dt_ms), AX_NEVER);
}
END_TEST

enum { N_SOURCES = 20, FAN_OUT = 15, N_CONNECTIONS = N_SOURCES * FAN_OUT, N_TILES = 4 };

typedef struct scenario {
    int32_t period_steps, n_targets, n_delays, n_spikes;
    double delay_grid_ms;
} scenario;

static const scenario scenarios[] = {
    {20, 5000, 4000, 20, 0.001}, /* Sparse. */
    {7, 3, 3, 40, 0.25},         /* Many ties. */
    {1000, 70, 900, 300, 0.0125},
    {1, 40, 6, 2, 12.8}, /* Delays that go round the ring more than once. */
    {3, 9, 2, 3, 1e200}, /* Half of the events never come. */
};

typedef struct fixture {
    scenario is;
    uint64_t seed;
    int32_t source[N_SOURCES], first[N_SOURCES + 1], target[N_CONNECTIONS];
    double weight[N_CONNECTIONS], delay_ms[N_CONNECTIONS];
    int32_t first_target[N_TILES + 1];
    ax_connections table;
    ax_group_layout layout;
    ax_calendar calendar;
    ax_batch_scratch scratch;
    ax_batch_buffer buffer;
    ax_pending_event *waiting; /* The reference. */
    int64_t n_waiting, capacity;
} fixture;

/* Only odd sources have connections, and the second tile has no targets. */
static void set_up(fixture *f)
{
    for (int32_t i = 0; i < N_SOURCES; i++) {
        f->source[i] = 2 * i + 1;
        f->first[i + 1] = (i + 1) * FAN_OUT;
    }
    for (int32_t i = 0; i < N_CONNECTIONS; i++) {
        f->target[i] = random_below(&f->seed, f->is.n_targets);
        f->weight[i] = i;
        f->delay_ms[i] = random_below(&f->seed, f->is.n_delays) * f->is.delay_grid_ms;
    }
    f->first_target[1] = f->first_target[2] = f->is.n_targets / 3;
    f->first_target[3] = f->is.n_targets - 1;
    f->first_target[4] = f->is.n_targets;
    f->layout = (ax_group_layout){.n_tiles = N_TILES, .first_target = f->first_target};
    f->table = (ax_connections){.count = N_CONNECTIONS,
                                .n_sources = N_SOURCES,
                                .source = f->source,
                                .first = f->first,
                                .target = f->target,
                                .payload.each = f->weight,
                                .delay_ms.each = f->delay_ms,
                                .max_delay_ms = f->is.n_delays * f->is.delay_grid_ms};
    ck_assert(ax_calendar_init(&f->calendar, &f->table, dt_ms, false, f->is.period_steps));
}

static void add_random_spike(fixture *f, int64_t now)
{
    int32_t source = random_below(&f->seed, 2 * N_SOURCES + 1);
    int64_t step = now + random_below(&f->seed, f->is.period_steps);
    bool is_given = random_below(&f->seed, 2);
    double time_ms = ((double)step + (is_given ? random_below(&f->seed, 4) / 4.0 : 0)) * dt_ms;
    ck_assert(is_given ? ax_calendar_add_given(&f->calendar, source, 0, time_ms)
                       : ax_calendar_add_fired(&f->calendar, source, 0, step));
    if (!AX_RESERVE(f->waiting, f->capacity, f->n_waiting + FAN_OUT))
        abort();
    for (int32_t i = 0; i < N_CONNECTIONS; i++) {
        double arrival_ms = time_ms + f->delay_ms[i];
        if (f->source[i / FAN_OUT] == source && arrival_ms < 1e100)
            f->waiting[f->n_waiting++] = (ax_pending_event){
                arrival_ms, i, (int64_t)floor((arrival_ms + 1e-9) / dt_ms + 0.5), f->target[i], i};
    }
}

static int compare_events(const void *left, const void *right)
{
    const ax_pending_event *a = left, *b = right;
    if (a->target != b->target)
        return a->target - b->target;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    return a->connection - b->connection;
}

/* Moves the reference's events before end_step to its front, in order, and counts them. */
static int32_t sort_due(fixture *f, int64_t end_step)
{
    int32_t n_due = 0;
    for (int64_t i = 0; i < f->n_waiting; i++) {
        ax_pending_event event = f->waiting[i];
        if (event.step < end_step) {
            f->waiting[i] = f->waiting[n_due];
            f->waiting[n_due++] = event;
        }
    }
    if (n_due > 0)
        qsort(f->waiting, (size_t)n_due, sizeof *f->waiting, compare_events);
    return n_due;
}

/* Checks one tile's deliveries, and returns how many events they cover. */
static int32_t check_tile(const fixture *f, const ax_batch *batch, int32_t tile)
{
    int32_t n_events = 0;
    ax_delivery before = {.step = -1};
    bool agrees = true;
    for (int32_t i = batch->first_delivery[tile]; i < batch->first_delivery[tile + 1]; i++) {
        ax_delivery d = batch->deliveries[i];
        agrees &= d.step != before.step ? d.step > before.step : d.target > before.target;
        agrees &= d.target >= f->first_target[tile] && d.target < f->first_target[tile + 1];
        agrees &= d.n_events > 0;
        for (int32_t e = d.first_event; e < d.first_event + d.n_events; e++) {
            const ax_pending_event *want = &f->waiting[e];
            agrees &= want->target == d.target && want->step == batch->first_step + d.step;
            agrees &= want->time_ms == batch->events[e].time_ms;
            agrees &= want->payload == batch->events[e].payload;
        }
        n_events += d.n_events;
        before = d;
    }
    ck_assert(agrees);
    return n_events;
}

static int32_t check_batch(fixture *f, int64_t step, int32_t n_steps)
{
    ck_assert(ax_make_batch(ax_calendar_open(&f->calendar, step), step, n_steps, &f->layout,
                            &f->scratch, &f->buffer));
    const ax_batch *batch = &f->buffer.batch;
    int32_t n_due = sort_due(f, step + n_steps), n_covered = 0;
    ck_assert_int_eq(batch->n_events, n_due);
    for (int32_t tile = 0; batch->n_deliveries > 0 && tile < N_TILES; tile++)
        n_covered += check_tile(f, batch, tile);
    ck_assert_int_eq(n_covered, n_due);
    return n_due;
}

/* Each batch is made to the end of its period, and then again with a random length. */
START_TEST(batches_match_a_sorted_list)
{
    fixture f = {.is = scenarios[_i], .seed = (uint64_t)_i};
    set_up(&f);
    int64_t n_delivered = 0;
    for (int64_t step = 0; step < 3000;) {
        for (int32_t n = random_below(&f.seed, f.is.n_spikes); n > 0; n--)
            add_random_spike(&f, step);
        int32_t n_steps = f.is.period_steps - (int32_t)(step % f.is.period_steps);
        check_batch(&f, step, n_steps);
        n_steps = 1 + random_below(&f.seed, n_steps);
        int32_t n_due = check_batch(&f, step, n_steps);
        for (int32_t i = n_due - 1; i >= 0; i--)
            f.waiting[i] = f.waiting[--f.n_waiting];
        n_delivered += n_due;
        step += n_steps;
    }
    ck_assert_int_gt(n_delivered, 1000);
    ax_calendar_release(&f.calendar);
    ax_batch_scratch_release(&f.scratch);
    ax_batch_buffer_release(&f.buffer);
    free(f.waiting);
}
END_TEST

START_TEST(the_calendar_does_not_grow_with_the_run)
{
    fixture f = {.is = {.period_steps = 10, .n_targets = 9, .n_delays = 40, .delay_grid_ms = 0.1}};
    set_up(&f);
    for (int64_t step = 0; step < 10000; step += 10) {
        ck_assert(ax_calendar_add_fired(&f.calendar, 1, 0, step));
        ck_assert_int_le(ax_calendar_open(&f.calendar, step)->count, FAN_OUT);
    }
    ax_calendar_release(&f.calendar);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("events");
    TCase *tests = add_case(suite, "events");
    tcase_add_loop_test(tests, sorting_by_key_is_stable, 0, 6);
    tcase_add_test(tests, an_event_at_the_half_step_waits);
    tcase_add_loop_test(tests, batches_match_a_sorted_list, 0, AX_COUNT_OF(scenarios));
    tcase_add_test(tests, the_calendar_does_not_grow_with_the_run);
    return suite;
}
