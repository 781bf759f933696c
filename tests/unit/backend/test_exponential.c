/* The kernels' exponential against the C library's, in extended precision. */
#include <float.h>
#include <math.h>

#include "backend/multicore/kernels/vector.h"
#include "mechanisms/kernels/exponential.h"
#include "random.h"
#include "runner.h"

static double kernel_exp(double x)
{
    return ax_exp(ax_splat(x))[0];
}

START_TEST(is_within_two_units_in_the_last_place)
{
    const double reach[] = {1e-9, 0.4, 30, 708};
    uint64_t seed = 1;
    double worst_units = 0;
    for (int i = 0; i < 200000; i++) {
        double x = reach[_i] * (random_below(&seed, 2000000001) * 1e-9 - 1);
        long double exact = expl(x);
        long double unit = ldexpl(DBL_EPSILON, ilogbl(exact));
        worst_units = fmax(worst_units, (double)(fabsl(kernel_exp(x) - exact) / unit));
    }
    ck_assert_double_le(worst_units, 2);
}
END_TEST

START_TEST(saturates_and_keeps_nan)
{
    ck_assert_double_eq(kernel_exp(0), 1);
    ck_assert_double_eq_tol(kernel_exp(INFINITY) / exp(709), 1, 1e-15);
    ck_assert_double_eq_tol(kernel_exp(-708) / exp(-708), 1, 1e-15);
    ck_assert_double_eq(kernel_exp(-708.01), 0);
    ck_assert_double_eq(kernel_exp(-1e300), 0);
    ck_assert_double_eq(kernel_exp(-INFINITY), 0);
    ck_assert_double_nan(kernel_exp(NAN));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("exponential");
    TCase *tests = add_case(suite, "exponential");
    tcase_add_loop_test(tests, is_within_two_units_in_the_last_place, 0, 4);
    tcase_add_test(tests, saturates_and_keeps_nan);
    return suite;
}
