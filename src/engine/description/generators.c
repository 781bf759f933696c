/* Reads generators of spike trains. */
#include "engine/description/generators.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Far beyond any sum of inputs that one train might stand for. A slip above it would fill the
 * memory within a step. */
static const double most_rate_Hz = 1e8, least_interval_ms = 1e-5;

axil_status ax_find_kind(const ax_field *object, const char *const *keys, ax_field *kind)
{
    char listed[128] = "";
    const char *found = NULL;
    for (int i = 0; keys[i]; i++) {
        size_t used = strlen(listed);
        const char *separator = keys[i + 1] ? ", " : " or ";
        (void)snprintf(listed + used, sizeof listed - used, "%s\"%s\"", i ? separator : "",
                       keys[i]);
        if (found)
            AX_TRY(ax_check_not_both(object, found, keys[i]));
        else if (ax_member(object, keys[i]).is_given)
            found = keys[i];
    }
    if (!found)
        return ax_refuse(object, "needs one of %s", listed);
    *kind = ax_member(object, found);
    return AXIL_OK;
}

static axil_status read_rate(const ax_field *field, double *per_ms)
{
    double rate_Hz = 0;
    AX_TRY(ax_read_number(field, AX_NOT_NEGATIVE, &rate_Hz));
    *per_ms = rate_Hz / 1000;
    return rate_Hz <= most_rate_Hz ? AXIL_OK : ax_expected(field, "a rate of at most 1e8 Hz");
}

/* Fills the points after the first, which holds the first rate from time 0. */
static axil_status read_points(const ax_field *times, const ax_field *rates, ax_rate_point *points)
{
    for (int32_t i = 0; i < ax_length_of(times); i++) {
        ax_field time = ax_element(times, i), rate = ax_element(rates, i);
        ax_rate_point *before = &points[i], *point = &points[i + 1];
        AX_TRY(ax_read_number(&time, AX_NOT_NEGATIVE, &point->time_ms));
        AX_TRY(read_rate(&rate, &point->per_ms));
        if (point->time_ms < before->time_ms)
            return ax_refuse(&time, "is %.15g; expected no less than the %.15g before it",
                             point->time_ms, before->time_ms);
        if (i == 0)
            before->per_ms = point->per_ms;
        point->spikes_before = before->spikes_before + (before->per_ms + point->per_ms) / 2 *
                                                           (point->time_ms - before->time_ms);
    }
    return AXIL_OK;
}

static axil_status check_curve(const ax_field *curve, const ax_field *times, const ax_field *rates)
{
    AX_TRY(AX_CHECK_KEYS(curve, "time", "value"));
    if (ax_length_of(times) == 0)
        return ax_expected(times, "a list of one or more times in ms");
    if (ax_length_of(rates) == 0)
        return ax_expected(rates, "a list with a rate in Hz for each time");
    if (ax_length_of(rates) != ax_length_of(times))
        return ax_refuse(rates, "has %d rates; expected one for each of the %d times",
                         ax_length_of(rates), ax_length_of(times));
    return AXIL_OK;
}

static axil_status read_poisson(const ax_field *field, ax_generator *generator)
{
    if (!ax_is(field, json_type_object))
        return ax_expected(field, "an object such as {\"rate\": 10}, in Hz");
    AX_TRY(AX_CHECK_KEYS(field, "rate", "start", "stop"));
    ax_field rate = ax_member(field, "rate");
    ax_field times = ax_member(&rate, "time"), rates = ax_member(&rate, "value");
    bool varies = ax_is(&rate, json_type_object);
    if (varies)
        AX_TRY(check_curve(&rate, &times, &rates));
    else if (!ax_is(&rate, json_type_int) && !ax_is(&rate, json_type_double))
        return ax_expected(&rate, "a rate in Hz, or {\"time\": [0, 100], \"value\": [5, 20]}");
    generator->n_points = 1 + ax_length_of(&times);
    ax_rate_point *points = AX_NEW(field->reader->arena, ax_rate_point, generator->n_points);
    if (!points)
        return ax_out_of_memory(field->reader->err);
    generator->points = points;
    return varies ? read_points(&times, &rates, points) : read_rate(&rate, &points->per_ms);
}

static axil_status read_regular(const ax_field *field, ax_generator *generator)
{
    if (!ax_is(field, json_type_object))
        return ax_expected(field, "an object such as {\"interval\": 10}, in ms");
    AX_TRY(AX_CHECK_KEYS(field, "interval", "start", "stop"));
    ax_field interval = ax_member(field, "interval");
    AX_TRY(ax_read_number(&interval, AX_POSITIVE, &generator->interval_ms));
    if (generator->interval_ms < least_interval_ms)
        return ax_expected(&interval, "an interval of at least 1e-5 ms");
    return AXIL_OK;
}

static axil_status read_start_and_stop(const ax_field *field, ax_generator *generator)
{
    ax_field stop = ax_member(field, "stop");
    generator->stop_ms = INFINITY;
    AX_TRY(ax_optional_number(field, "start", AX_NOT_NEGATIVE, &generator->start_ms));
    AX_TRY(ax_optional_number(field, "stop", AX_NOT_NEGATIVE, &generator->stop_ms));
    return ax_check_stop(&stop, generator->start_ms, generator->stop_ms);
}

axil_status ax_read_generator(const ax_field *kind, const ax_generator **out)
{
    ax_generator *generator = AX_NEW(kind->reader->arena, ax_generator, 1);
    if (!generator)
        return ax_out_of_memory(kind->reader->err);
    *out = generator;
    if (strcmp(kind->key, "external") == 0) {
        generator->kind = AX_EXTERNAL;
        bool is_true = ax_is(kind, json_type_boolean) && json_object_get_boolean(kind->json);
        return is_true ? AXIL_OK : ax_expected(kind, "true");
    }
    generator->kind = strcmp(kind->key, "poisson") == 0 ? AX_POISSON : AX_REGULAR;
    AX_TRY(generator->kind == AX_POISSON ? read_poisson(kind, generator)
                                         : read_regular(kind, generator));
    return read_start_and_stop(kind, generator);
}
