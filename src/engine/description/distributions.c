/* Reads the distributions of weights and delays. */
#include <float.h>
#include <math.h>

#include "engine/description/wiring.h"

/* Normal values outside the limits are drawn again, and this bounds how often. */
static const double LEAST_KEPT_SHARE = 0.01;

/* In the order of ax_distribution_kind. */
static const char *const kind_keys[] = {"uniform", "normal", "lognormal", "exponential",
                                        "velocity"};

static axil_status read_pair(const ax_field *field, const char *form, ax_range first_range,
                             ax_range second_range, double pair[2])
{
    if (ax_length_of(field) != 2)
        return ax_expected(field, form);
    ax_field first = ax_element(field, 0), second = ax_element(field, 1);
    AX_TRY(ax_read_number(&first, first_range, &pair[0]));
    return ax_read_number(&second, second_range, &pair[1]);
}

static axil_status read_uniform(const ax_field *field, ax_range range, ax_distribution *out)
{
    const char *form = "[lowest, highest]";
    double ends[2];
    AX_TRY(read_pair(field, form, range, range, ends));
    if (ends[0] > ends[1])
        return ax_expected(field, form);
    if (ends[0] > out->most || ends[1] < out->least)
        return ax_refuse(field, "has no values between \"min\" and \"max\"");
    out->least = fmax(out->least, ends[0]);
    out->most = fmin(out->most, ends[1]);
    return AXIL_OK;
}

static double normal_share_below(double x)
{
    return erfc(-x * M_SQRT1_2) / 2;
}

static axil_status check_kept_share(const ax_field *field, const ax_distribution *d)
{
    bool is_log = d->kind == AX_DRAW_LOGNORMAL;
    double least = is_log ? log(fmax(d->least, 0)) : d->least;
    double most = is_log ? log(fmax(d->most, 0)) : d->most;
    double share = normal_share_below((most - d->centre) / d->scale) -
                   normal_share_below((least - d->centre) / d->scale);
    if (share >= LEAST_KEPT_SHARE)
        return AXIL_OK;
    return ax_refuse(field,
                     "has %.2g%% of its values between \"min\" and \"max\"; expected at "
                     "least %g%%",
                     100 * share, 100 * LEAST_KEPT_SHARE);
}

static axil_status read_bell(const ax_field *field, ax_distribution *out)
{
    bool is_log = out->kind == AX_DRAW_LOGNORMAL;
    const char *form = is_log ? "[mean, standard deviation] of the values themselves, not of their "
                                "logarithms, and with a positive mean"
                              : "[mean, standard deviation]";
    double pair[2];
    AX_TRY(read_pair(field, form, AX_ANY_NUMBER, AX_NOT_NEGATIVE, pair));
    double mean = pair[0], deviation = pair[1];
    if (is_log && mean <= 0)
        return ax_expected(field, form);
    out->centre = mean;
    out->scale = deviation;
    if (is_log) {
        double log_variance = log1p((deviation / mean) * (deviation / mean));
        if (!isfinite(log_variance))
            return ax_expected(field, "a standard deviation below 1e150 times the mean");
        out->centre = log(mean) - log_variance / 2;
        out->scale = sqrt(log_variance);
    }
    /* With a smaller spread, rounding could leave no value within the limits. */
    if (deviation > 1e-9 * fabs(mean))
        return check_kept_share(field, out);
    if (mean < out->least || mean > out->most)
        return ax_refuse(field, "has no values between \"min\" and \"max\"");
    *out = (ax_distribution){.kind = AX_DRAW_UNIFORM, .least = mean, .most = mean};
    return AXIL_OK;
}

static axil_status read_shape(const ax_field *field, ax_range range, ax_distribution *out)
{
    if (out->kind == AX_DRAW_UNIFORM)
        return read_uniform(field, range, out);
    if (out->kind == AX_DRAW_NORMAL || out->kind == AX_DRAW_LOGNORMAL)
        return read_bell(field, out);
    out->least = fmax(out->least, 0);
    if (out->most < 0)
        return ax_refuse(field, "has no values between \"min\" and \"max\"");
    return ax_read_number(field, AX_POSITIVE, &out->scale);
}

static axil_status find_kind(const ax_field *field, ax_distribution_kind *kind)
{
    int found = -1;
    for (int i = 0; i < AX_COUNT_OF(kind_keys); i++) {
        if (!ax_member(field, kind_keys[i]).is_given)
            continue;
        if (found >= 0)
            return ax_check_not_both(field, kind_keys[found], kind_keys[i]);
        found = i;
    }
    if (found < 0)
        return ax_expected(field, "a number, or a distribution: \"uniform\", \"normal\", "
                                  "\"lognormal\" or \"exponential\"");
    *kind = (ax_distribution_kind)found;
    return AXIL_OK;
}

static axil_status read_limits(const ax_field *field, ax_range range, ax_distribution *out)
{
    out->least = -DBL_MAX;
    out->most = DBL_MAX;
    AX_TRY(ax_optional_number(field, "min", range, &out->least));
    AX_TRY(ax_optional_number(field, "max", range, &out->most));
    if (out->least <= out->most)
        return AXIL_OK;
    return ax_refuse(field, "\"min\" is %g and \"max\" is %g; expected no more than \"max\"",
                     out->least, out->most);
}

static axil_status read_distribution(const ax_field *field, ax_range range,
                                     const ax_distribution **drawn)
{
    ax_distribution *out = AX_NEW(field->reader->arena, ax_distribution, 1);
    if (!out)
        return ax_out_of_memory(field->reader->err);
    *drawn = out;
    AX_TRY(find_kind(field, &out->kind));
    AX_TRY(read_limits(field, range, out));
    ax_field shape = ax_member(field, kind_keys[out->kind]);
    return read_shape(&shape, range, out);
}

axil_status ax_read_drawn_value(const ax_field *field, ax_range range, double *fixed,
                                const ax_distribution **drawn)
{
    if (!ax_is(field, json_type_object))
        return ax_read_number(field, range, fixed);
    AX_TRY(AX_CHECK_KEYS(field, "uniform", "normal", "lognormal", "exponential", "min", "max"));
    AX_TRY(read_distribution(field, range, drawn));
    if (range == AX_ANY_NUMBER || (*drawn)->kind != AX_DRAW_NORMAL || (*drawn)->least >= 0)
        return AXIL_OK;
    return ax_refuse(field, "needs a \"min\" of zero or more, since it may not be negative");
}

axil_status ax_read_delay(const ax_field *field, double *fixed_ms, const ax_distribution **drawn)
{
    if (!ax_is(field, json_type_object))
        return ax_read_number(field, AX_NOT_NEGATIVE, fixed_ms);
    AX_TRY(AX_CHECK_KEYS(field, "uniform", "normal", "lognormal", "exponential", "velocity", "min",
                         "max"));
    AX_TRY(ax_check_not_both(field, "velocity", "max"));
    AX_TRY(read_distribution(field, AX_NOT_NEGATIVE, drawn));
    if (ax_member(field, "min").is_given || ax_member(field, "uniform").is_given)
        return AXIL_OK;
    return ax_refuse(field, "needs a \"min\" in ms, such as 0.5: the shortest delay sets how long "
                            "cells can run without exchanging spikes");
}
