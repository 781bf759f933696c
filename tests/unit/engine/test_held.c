/* Held spikes come back in order, against a search of a plain list. */
#include "engine/simulation/held.h"
#include "random.h"
#include "runner.h"

enum { N_SPIKES = 500 };

static ax_spike remove_earliest(ax_spike *list, int *count)
{
    int least = 0;
    for (int i = 1; i < *count; i++)
        if (list[i].time_ms * 100 + list[i].source < list[least].time_ms * 100 + list[least].source)
            least = i;
    ax_spike earliest = list[least];
    list[least] = list[--*count];
    return earliest;
}

START_TEST(spikes_leave_by_time_then_source)
{
    uint64_t seed = 1;
    ax_held_spikes held = {0};
    ax_spike list[N_SPIKES];
    for (int n_added = 0, count = 0; n_added < N_SPIKES || count > 0;) {
        if (n_added < N_SPIKES && (count == 0 || random_below(&seed, 3) > 0)) {
            list[count] = (ax_spike){.time_ms = random_below(&seed, 40)};
            list[count].source = random_below(&seed, 9);
            ck_assert(ax_hold_spike(&held, list[count++]));
            n_added++;
        } else {
            ax_spike got = ax_take_earliest_spike(&held), expected = remove_earliest(list, &count);
            ck_assert(got.time_ms == expected.time_ms && got.source == expected.source);
        }
    }
    ck_assert_int_eq(held.count, 0);
    ax_held_spikes_clear(&held);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("held");
    tcase_add_test(add_case(suite, "held"), spikes_leave_by_time_then_source);
    return suite;
}
