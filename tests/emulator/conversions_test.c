/* The kernel's conversions between doubles and floats, against the C compiler's. */
#include <float.h>

#include "runner.h"
#include "runtime/kernel_language.h"

#include "backend/gpu/kernels/single.h"

static void check(double x)
{
    const float expected = fabs(x) < FLT_MIN ? copysignf(0, (float)x) : (float)x;
    if (__float_as_uint(ax_narrow(x)) != __float_as_uint(expected) ||
        bits_of(ax_widen(expected)) != bits_of(expected))
        ck_abort_msg("%a became %a, and then %a", x, ax_narrow(x), ax_widen(expected));
}

START_TEST(conversions_round_as_the_processor_does)
{
    /* Ties, their neighbours, and a carry into the exponent. */
    const double parts[] = {0,       0x1p-24,           0x1p-24 + 0x1p-52, 0x1p-24 - 0x1p-52,
                            0x3p-24, 0x3p-24 - 0x1p-52, 1.0 / 3,           1 - 0x1p-24};
    for (int exponent = -1080; exponent <= 1024; exponent++) {
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            check(ldexp(1 + parts[i], exponent));
            check(-ldexp(1 + parts[i], exponent));
        }
    }
    ck_assert(isnan(ax_narrow(NAN)) && isnan(ax_widen(NAN)) && isnan(ax_widen(-NAN)));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("conversions");
    tcase_add_test(add_case(suite, "floats"), conversions_round_as_the_processor_does);
    return suite;
}
