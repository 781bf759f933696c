/* The kernels' arithmetic against the C library and NEURON, for every form that can run here. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "operations.h"
#include "random.h"
#include "runner.h"
#include "support/memory.h"

enum { SCALAR, BASELINE, AVX2, AVX512, N_FORMS };

static const double awkward[] = {0,
                                 -0.0,
                                 1,
                                 -1,
                                 2,
                                 -2,
                                 3,
                                 -3,
                                 0.5,
                                 -0.5,
                                 2.5,
                                 -2.5,
                                 1e300,
                                 -1e300,
                                 DBL_MAX,
                                 DBL_MIN,
                                 0x1p52,
                                 0x1p52 - 0.5,
                                 0.5 - 0x1p52,
                                 0x1p52 + 1,
                                 -0x1p52 - 1,
                                 0x1p53,
                                 3e9 + 0.5,
                                 -3e9 - 0.5,
                                 1 - 0x1p-53,
                                 -1e-200,
                                 INFINITY,
                                 -INFINITY,
                                 NAN};

/* A form that this processor lacks is replaced by the baseline. */
static operate_fn *form_of(int form)
{
#ifdef __x86_64__
    if (form == AVX512 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        return operate_avx512;
    if (form == AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return operate_avx2;
#endif
    return form == SCALAR ? operate_scalar : operate_baseline;
}

/* The lane changes from call to call, and its neighbours hold something else. */
static double evaluate(int form, operation what, operands in, const double arguments[4])
{
    static unsigned turn;
    unsigned lane = turn++ % N_OPERANDS;
    for (int i = 0; i < 4; i++)
        for (unsigned j = 0; j < N_OPERANDS; j++)
            in.values[i][j] = j == lane ? arguments[i] : 1.5 * j - i;
    double out[N_OPERANDS];
    form_of(form)(what, &in, out);
    return out[lane];
}

static double of(int form, operation what, double x, double y)
{
    return evaluate(form, what, (operands){0}, (double[4]){x, y});
}

static bool same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static double uniform(uint64_t *seed, double reach)
{
    double coarse = random_below(seed, 1 << 30), fine = random_below(seed, 1 << 30);
    return reach * ((coarse + fine * 0x1p-30) * 0x1p-29 - 1);
}

START_TEST(rounding_and_comparing_are_the_c_librarys)
{
    for (int i = 0; i < AX_COUNT_OF(awkward); i++) {
        double x = awkward[i];
        ck_assert_msg(same(of(_i, FLOOR, x, 0), floor(x)), "floor(%a)", x);
        ck_assert_msg(same(of(_i, TRUNC, x, 0), trunc(x)), "trunc(%a)", x);
        ck_assert_msg(same(of(_i, SQRT, x, 0), sqrt(x)), "sqrt(%a)", x);
        for (int j = 0; j < AX_COUNT_OF(awkward); j++) {
            double y = awkward[j];
            ck_assert(of(_i, COMPARE, x, y) ==
                      (x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * !(y < x));
            ck_assert(same(of(_i, EACH, x, y), sin(atan2(x, y))));
        }
    }
}
END_TEST

START_TEST(log_is_within_one_unit_in_the_last_place)
{
    const double reach[] = {1e-9, 0.4, 1.1, 30, 709};
    uint64_t seed = 1;
    double worst_units = 0;
    for (int i = 0; i < 100000; i++) {
        double x = exp(uniform(&seed, reach[i % 5])) * (i % 100 == 4 ? 1e-15 : 1);
        long double exact = logl(x), unit = ldexpl(DBL_EPSILON, ilogbl(exact));
        worst_units = fmax(worst_units, (double)(fabsl(of(_i, LOG, x, 0) - exact) / unit));
    }
    ck_assert_double_le(worst_units, 1);
    for (int i = 0; i < AX_COUNT_OF(awkward); i++)
        if (!isnormal(log(awkward[i])))
            ck_assert_msg(same(of(_i, LOG, awkward[i], 0), log(awkward[i])), "log(%a)", awkward[i]);
}
END_TEST

/* Rounding the exponent, y log x, costs in proportion to its size. */
static double allowed_error(double x, double y)
{
    return 4e-16 * (1 + fabs(y * log(fabs(x))));
}

START_TEST(pow_keeps_its_bound)
{
    uint64_t seed = 2;
    double worst = 0;
    for (int i = 0; i < 100000; i++) {
        double x = exp(uniform(&seed, i % 2 ? 2 : 60)), y = uniform(&seed, 10);
        worst =
            fmax(worst, (double)fabsl(of(_i, POW, x, y) / powl(x, y) - 1) / allowed_error(x, y));
    }
    ck_assert_double_le(worst, 1);
}
END_TEST

START_TEST(pow_has_the_c_librarys_special_cases)
{
    for (int i = 0; i < AX_COUNT_OF(awkward); i++) {
        for (int j = 0; j < AX_COUNT_OF(awkward); j++) {
            double x = awkward[i], y = awkward[j], exact = pow(x, y), ours = of(_i, POW, x, y);
            if (fabs(exact) < exp(-708))
                exact *= 0;
            if (fabs(exact) > exp(709))
                exact *= INFINITY;
            bool is_special = !isnormal(exact) || y == 0 || fabs(x) == 1;
            ck_assert_msg(is_special ? same(ours, exact)
                                     : fabs(ours / exact - 1) <= allowed_error(x, y),
                          "pow(%a, %a) is %a, not %a", x, y, ours, exact);
        }
    }
}
END_TEST

static double curve_by_scanning(const double *x, const double *y, int n, double at)
{
    if (at <= x[0])
        return y[0];
    for (int i = 1; i < n; i++)
        if (at <= x[i])
            return y[i - 1] + (y[i] - y[i - 1]) * (at - x[i - 1]) / (x[i] - x[i - 1]);
    return y[n - 1];
}

START_TEST(curves_are_straight_between_points_and_level_outside)
{
    uint64_t seed = 3;
    for (int n = 1; n <= 20; n++) {
        double table[41] = {n}, *x = table + 1, *y = x + n;
        for (int i = 0; i < n; i++) {
            x[i] = i - 10 + uniform(&seed, 0.4);
            y[i] = uniform(&seed, 1);
        }
        operands in = {.table = table};
        for (int i = 0; i < n; i++)
            ck_assert_double_eq(evaluate(_i, CURVE, in, (double[4]){x[i]}), y[i]);
        for (int i = 0; i < 100; i++) {
            double at = i < 2 ? (i - 0.5) * INFINITY : uniform(&seed, 12);
            ck_assert_double_eq_tol(evaluate(_i, CURVE, in, (double[4]){at}),
                                    curve_by_scanning(x, y, n, at), 1e-15);
        }
        ck_assert(same(evaluate(_i, CURVE, in, (double[4]){NAN}), n == 1 ? y[0] : NAN));
    }
}
END_TEST

START_TEST(random_picks_are_neurons)
{
    /* From NEURON 9: Random123_globalindex(seed), Random123(ids), seq(count), and two picks. */
    const struct {
        unsigned long long seed;
        double count, ids[3], picks[2];
    } streams[] = {
        {0, 0, {0, 0, 0}, {1713891541, 3781805453}},
        {0, 0, {1, 2, 3}, {4212769771, 983989504}},
        {0, 5, {1, 2, 3}, {2816359905, 3753045302}},
        {0, 1003, {4294967295, 7, 123456789}, {2431543773, 1676804777}},
        {42, 17179869178, {9, 8, 7}, {2761634833, 4152857716}},
        {4294967295, 2, {1, 0, 0}, {2011495876, 4274516195}},
        /* Philox's published answer for all bits set, which takes in the seed's high half. */
        {UINT64_MAX, 0x1p34 - 4, {-1, -1, -1}, {0x408f276d, 0x41c83b0e}},
    };
    for (int i = 0; i < AX_COUNT_OF(streams); i++) {
        const double *ids = streams[i].ids;
        for (int k = 0; k < 2; k++)
            ck_assert_double_eq(evaluate(_i, RANDOM, (operands){.seed = streams[i].seed},
                                         (double[4]){streams[i].count + k, ids[0], ids[1], ids[2]}),
                                streams[i].picks[k]);
    }
}
END_TEST

static double modulo(double x, double period)
{
    double rest = isfinite(x) ? fmod(trunc(x), period) : 0;
    return rest < 0 ? rest + period : rest;
}

START_TEST(any_double_names_a_stream)
{
    for (int i = 0; i < AX_COUNT_OF(awkward); i++) {
        double x = awkward[i], id = modulo(x, 0x1p32);
        ck_assert_double_eq(
            evaluate(_i, RANDOM, (operands){0}, (double[4]){x, x, x, x}),
            evaluate(SCALAR, RANDOM, (operands){0}, (double[4]){modulo(x, 0x1p34), id, id, id}));
    }
}
END_TEST

START_TEST(forms_that_fuse_have_the_gpus_bits)
{
#ifndef __aarch64__
    if (form_of(_i) == operate_baseline)
        return;
#endif
    uint64_t seed = 4;
    int n_different = 0;
    for (int i = 0; i < 50000; i++) {
        double x = uniform(&seed, i % 2 ? 3 : 750), y = uniform(&seed, 8);
        n_different += !same(of(_i, EXP, x, 0), of(SCALAR, EXP, x, 0));
        n_different += !same(of(_i, LOG, exp(x), 0), of(SCALAR, LOG, exp(x), 0));
        n_different += !same(of(_i, POW, exp(x), y), of(SCALAR, POW, exp(x), y));
    }
    ck_assert_int_eq(n_different, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("arithmetic");
    TCase *tests = add_case(suite, "arithmetic");
    tcase_add_loop_test(tests, rounding_and_comparing_are_the_c_librarys, 0, N_FORMS);
    tcase_add_loop_test(tests, log_is_within_one_unit_in_the_last_place, 0, N_FORMS);
    tcase_add_loop_test(tests, pow_keeps_its_bound, 0, N_FORMS);
    tcase_add_loop_test(tests, pow_has_the_c_librarys_special_cases, 0, N_FORMS);
    tcase_add_loop_test(tests, curves_are_straight_between_points_and_level_outside, 0, N_FORMS);
    tcase_add_loop_test(tests, random_picks_are_neurons, 0, N_FORMS);
    tcase_add_loop_test(tests, any_double_names_a_stream, 0, N_FORMS);
    tcase_add_loop_test(tests, forms_that_fuse_have_the_gpus_bits, BASELINE, N_FORMS);
    return suite;
}
