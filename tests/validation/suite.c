/* Apart from the harness, which the tests of checkpoints share. */
#include <stdlib.h>

#include "harness.h"

Suite *test_suite(void)
{
    /* A run by hand leaves the user's cache alone too. */
    setenv("AXIL_CACHE", scratch_folder(), 0);
    Suite *suite = suite_create("validation");
    add_closed_form_tests(suite);
    add_convergence_tests(suite);
    add_neuron_tests(suite);
    add_random_tests(suite);
    add_same_bits_tests(suite);
    add_event_tests(suite);
    add_health_tests(suite);
    add_emitter_tests(suite);
    add_connection_tests(suite);
    add_wiring_tests(suite);
    add_selector_tests(suite);
    add_setting_tests(suite);
    add_fault_tests(suite);
    add_mixed_tests(suite);
    add_process_tests(suite);
    add_interface_tests(suite);
    return suite;
}
