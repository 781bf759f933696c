#include "variables.h"

#include <stdlib.h>

static axil_status try_get(axil_sim *sim, const char *selector, numbers *got, axil_error **error)
{
    text json = {0};
    append(&json, "%s", selector);
    axil_status status = axil_sim_get(sim, json.chars, got->at, MOST_VALUES, &got->count, error);
    free(json.chars);
    return status;
}

static axil_status try_set(axil_sim *sim, const char *selector, const double *values, int64_t count,
                           axil_error **error)
{
    text json = {0};
    append(&json, "%s", selector);
    axil_status status = axil_sim_set(sim, json.chars, values, count, error);
    free(json.chars);
    return status;
}

numbers get_values(axil_sim *sim, const char *selector)
{
    numbers got = {0};
    axil_error *error = NULL;
    axil_status status = try_get(sim, selector, &got, &error);
    ck_assert_msg(status == AXIL_OK, "%s: %s", selector, axil_error_message(error));
    ck_assert_int_le(got.count, MOST_VALUES);
    return got;
}

double get_value(axil_sim *sim, const char *selector)
{
    numbers got = get_values(sim, selector);
    ck_assert_int_eq(got.count, 1);
    return got.at[0];
}

void set_values(axil_sim *sim, const char *selector, const double *values, int64_t count)
{
    axil_error *error = NULL;
    axil_status status = try_set(sim, selector, values, count, &error);
    ck_assert_msg(status == AXIL_OK, "%s: %s", selector, axil_error_message(error));
}

void set_value(axil_sim *sim, const char *selector, double value)
{
    set_values(sim, selector, &value, 1);
}

void assert_get_refused(axil_sim *sim, const char *selector, const char *part)
{
    numbers got;
    axil_error *error = NULL;
    ck_assert_msg(try_get(sim, selector, &got, &error) == AXIL_E_INPUT, "%s was read", selector);
    assert_contains(axil_error_message(error), part);
    axil_error_destroy(error);
}

void assert_set_refused(axil_sim *sim, const char *selector, const double *values, int64_t count,
                        const char *part)
{
    axil_error *error = NULL;
    ck_assert_msg(try_set(sim, selector, values, count, &error) == AXIL_E_INPUT, "%s was set",
                  selector);
    assert_contains(axil_error_message(error), part);
    axil_error_destroy(error);
}
