/* Reads a waveform's parts, and encodes them as mechanisms/kernels/wave.h says. */
#include "engine/description/waveform.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/description/generators.h"
#include "engine/description/parts.h"
#include "mechanisms/kernels/wave.h"

typedef struct encoding {
    ax_waveform *waveform;
    double *numbers;
    int64_t count, capacity;
} encoding;

/* Gives room for the part's numbers, until the next part is added. */
static axil_status add_part(const ax_field *field, encoding *to, int kind, int64_t length,
                            double **numbers)
{
    if (to->count + 1 + length > INT32_MAX)
        return ax_refuse(field, "has too many points; expected under a thousand million");
    if (!AX_RESERVE(to->numbers, to->capacity, to->count + 1 + length))
        return ax_out_of_memory(field->reader->err);
    to->numbers[0]++;
    to->numbers[to->count] = kind;
    *numbers = to->numbers + to->count + 1;
    to->count += 1 + length;
    return AXIL_OK;
}

/* Gives room for n times and then n values. */
static axil_status add_points(const ax_field *part, encoding *to, int64_t n, double **times)
{
    bool is_held = false;
    AX_TRY(ax_optional_flag(part, "hold", &is_held));
    AX_TRY(add_part(part, to, is_held ? AX_WAVE_STEPS : AX_WAVE_LINES, 1 + 2 * n, times));
    *(*times)++ = (double)n;
    return AXIL_OK;
}

static axil_status read_required(const ax_field *object, const char *key, ax_range range,
                                 double *value)
{
    ax_field member = ax_member(object, key);
    return ax_read_number(&member, range, value);
}

static axil_status read_constant(const ax_field *part, encoding *to)
{
    double *point = NULL;
    AX_TRY(add_points(part, to, 1, &point));
    point[0] = 0;
    return ax_read_number(part, AX_ANY_NUMBER, &point[1]);
}

static axil_status read_listed(const ax_field *part, encoding *to)
{
    AX_TRY(AX_CHECK_KEYS(part, "time", "value", "hold"));
    ax_field times = ax_member(part, "time"), values = ax_member(part, "value");
    int32_t n = ax_length_of(&times);
    if (n == 0)
        return ax_expected(&times, "a list of one or more times in ms");
    if (ax_length_of(&values) == 0)
        return ax_expected(&values, "a list with a number for each time");
    if (ax_length_of(&values) != n)
        return ax_refuse(&values, "has %d numbers; expected one for each of the %d times",
                         ax_length_of(&values), n);
    double *points = NULL;
    AX_TRY(add_points(part, to, n, &points));
    for (int32_t i = 0; i < n; i++) {
        ax_field time = ax_element(&times, i), value = ax_element(&values, i);
        AX_TRY(ax_read_number(&time, AX_ANY_NUMBER, &points[i]));
        AX_TRY(ax_read_number(&value, AX_ANY_NUMBER, &points[n + i]));
        if (i > 0 && points[i] < points[i - 1])
            return ax_refuse(&time, "is %.15g; expected no less than the %.15g before it",
                             points[i], points[i - 1]);
    }
    return AXIL_OK;
}

static axil_status read_rows(const ax_field *part, encoding *to, ax_arena *scratch)
{
    ax_field file = ax_member(part, "file");
    ax_csv_column columns[] = {
        {.name = "time", .unit = "ms", .kind = AX_CSV_NUMBER, .is_required = true},
        {.name = "value", .kind = AX_CSV_NUMBER, .is_required = true}};
    ax_csv_table table = {.n_columns = AX_COUNT_OF(columns), .columns = columns};
    AX_TRY(ax_read_table(&file, scratch, &table));
    if (table.n_rows == 0)
        return ax_refuse(&file, "%s has no rows; expected at least one time and value", table.path);
    const double *times = columns[0].numbers;
    for (int64_t row = 1; row < table.n_rows; row++) {
        if (times[row] < times[row - 1]) {
            axil_error **err = part->reader->err;
            ax_set_error(err, "time is %.15g; expected no less than the %.15g before it",
                         times[row], times[row - 1]);
            return ax_blame(&file, ax_blame_row(table.path, table.lines, row, err));
        }
    }
    double *points = NULL;
    AX_TRY(add_points(part, to, table.n_rows, &points));
    memcpy(points, times, (size_t)table.n_rows * sizeof *points);
    memcpy(points + table.n_rows, columns[1].numbers, (size_t)table.n_rows * sizeof *points);
    return AXIL_OK;
}

static axil_status read_file(const ax_field *part, encoding *to)
{
    AX_TRY(AX_CHECK_KEYS(part, "file", "hold"));
    ax_arena scratch = {0};
    axil_status status = read_rows(part, to, &scratch);
    ax_arena_release(&scratch);
    return status;
}

static axil_status read_span(const ax_field *part, double *start_ms, double *stop_ms)
{
    ax_field stop = ax_member(part, "stop");
    *start_ms = 0;
    *stop_ms = INFINITY;
    AX_TRY(ax_optional_number(part, "start", AX_ANY_NUMBER, start_ms));
    AX_TRY(ax_optional_number(part, "stop", AX_ANY_NUMBER, stop_ms));
    return ax_check_stop(&stop, *start_ms, *stop_ms);
}

static axil_status read_ramp(const ax_field *ramp, encoding *to)
{
    AX_TRY(AX_CHECK_KEYS(ramp, "start", "stop", "from", "to"));
    double *points = NULL;
    AX_TRY(add_points(ramp, to, 2, &points));
    AX_TRY(read_required(ramp, "stop", AX_ANY_NUMBER, &points[1]));
    AX_TRY(read_span(ramp, &points[0], &points[1]));
    points[2] = 0;
    AX_TRY(ax_optional_number(ramp, "from", AX_ANY_NUMBER, &points[2]));
    return read_required(ramp, "to", AX_ANY_NUMBER, &points[3]);
}

static axil_status read_sine(const ax_field *field, encoding *to)
{
    AX_TRY(AX_CHECK_KEYS(field, "amplitude", "frequency", "phase", "start", "stop"));
    double *sine = NULL, frequency_Hz = 0, phase_degrees = 0, stop_ms = 0;
    AX_TRY(add_part(field, to, AX_WAVE_SINE, AX_SINE_LENGTH, &sine));
    AX_TRY(read_required(field, "amplitude", AX_ANY_NUMBER, &sine[AX_SINE_AMPLITUDE]));
    AX_TRY(read_required(field, "frequency", AX_NOT_NEGATIVE, &frequency_Hz));
    AX_TRY(ax_optional_number(field, "phase", AX_ANY_NUMBER, &phase_degrees));
    AX_TRY(read_span(field, &sine[AX_SINE_START_MS], &stop_ms));
    sine[AX_SINE_DURATION_MS] = stop_ms - sine[AX_SINE_START_MS];
    sine[AX_SINE_TURNS_PER_MS] = frequency_Hz / 1000;
    sine[AX_SINE_FIRST_TURNS] = fmod(phase_degrees, 360) / 360;
    return AXIL_OK;
}

static axil_status read_train(const ax_field *field, double *pulses)
{
    ax_field interval = ax_member(field, "interval"), count = ax_member(field, "count");
    double width_ms = pulses[AX_PULSES_WIDTH_MS];
    int32_t n_pulses = 1;
    AX_TRY(ax_optional_count(field, "count", 0, &n_pulses));
    pulses[AX_PULSES_COUNT] = interval.is_given && !count.is_given ? INFINITY : (double)n_pulses;
    pulses[AX_PULSES_INTERVAL_MS] = width_ms;
    if (!interval.is_given && n_pulses <= 1)
        return AXIL_OK;
    AX_TRY(ax_read_number(&interval, AX_POSITIVE, &pulses[AX_PULSES_INTERVAL_MS]));
    if (pulses[AX_PULSES_INTERVAL_MS] < width_ms)
        return ax_refuse(&interval,
                         "is %.15g ms; expected no less than the \"width\" of %.15g ms, since it "
                         "runs from one pulse's start to the next",
                         pulses[AX_PULSES_INTERVAL_MS], width_ms);
    return AXIL_OK;
}

static axil_status read_pulses(const ax_field *field, encoding *to)
{
    AX_TRY(AX_CHECK_KEYS(field, "amplitude", "width", "start", "interval", "count"));
    double *pulses = NULL;
    AX_TRY(add_part(field, to, AX_WAVE_PULSES, AX_PULSES_LENGTH, &pulses));
    pulses[AX_PULSES_START_MS] = 0;
    AX_TRY(read_required(field, "amplitude", AX_ANY_NUMBER, &pulses[AX_PULSES_AMPLITUDE]));
    AX_TRY(read_required(field, "width", AX_POSITIVE, &pulses[AX_PULSES_WIDTH_MS]));
    AX_TRY(ax_optional_number(field, "start", AX_ANY_NUMBER, &pulses[AX_PULSES_START_MS]));
    return read_train(field, pulses);
}

static axil_status take_once(const ax_field *field, bool *is_taken)
{
    if (*is_taken)
        return ax_refuse(field, "is the second of its kind; expected at most one in a waveform");
    *is_taken = true;
    return AXIL_OK;
}

static axil_status read_noise(const ax_field *field, encoding *to)
{
    AX_TRY(AX_CHECK_KEYS(field, "sd", "tau"));
    AX_TRY(take_once(field, &to->waveform->has_noise));
    AX_TRY(read_required(field, "sd", AX_NOT_NEGATIVE, &to->waveform->noise_sd));
    return read_required(field, "tau", AX_POSITIVE, &to->waveform->noise_tau_ms);
}

static axil_status read_white(const ax_field *field, encoding *to)
{
    AX_TRY(AX_CHECK_KEYS(field, "intensity"));
    AX_TRY(take_once(field, &to->waveform->has_white));
    return read_required(field, "intensity", AX_NOT_NEGATIVE, &to->waveform->white_intensity);
}

static axil_status read_part(const ax_field *part, encoding *to)
{
    if (ax_is(part, json_type_int) || ax_is(part, json_type_double))
        return read_constant(part, to);
    if (!ax_is(part, json_type_object))
        return ax_expected(part, "a number, or an object such as {\"time\": [0, 5], \"value\": "
                                 "[0, 1]} or {\"file\": \"wave.csv\"}");
    AX_TRY(AX_CHECK_KEYS(part, "time", "value", "file", "hold", "ramp", "sine", "pulses", "noise",
                         "white"));
    static const char *const kinds[] = {"time",   "file",  "ramp",  "sine",
                                        "pulses", "noise", "white", NULL};
    ax_field kind;
    AX_TRY(ax_find_kind(part, kinds, &kind));
    if (strcmp(kind.key, "time") == 0)
        return read_listed(part, to);
    if (strcmp(kind.key, "file") == 0)
        return read_file(part, to);
    AX_TRY(ax_check_not_both(part, kind.key, "value"));
    AX_TRY(ax_check_not_both(part, kind.key, "hold"));
    if (strcmp(kind.key, "ramp") == 0)
        return read_ramp(&kind, to);
    if (strcmp(kind.key, "sine") == 0)
        return read_sine(&kind, to);
    if (strcmp(kind.key, "pulses") == 0)
        return read_pulses(&kind, to);
    return strcmp(kind.key, "noise") == 0 ? read_noise(&kind, to) : read_white(&kind, to);
}

static axil_status read_parts(const ax_field *play, encoding *to)
{
    if (!ax_is(play, json_type_array))
        return read_part(play, to);
    int32_t n_constants = 0;
    for (int32_t i = 0; i < ax_length_of(play); i++) {
        ax_field part = ax_element(play, i);
        AX_TRY(read_part(&part, to));
        n_constants += !ax_is(&part, json_type_object);
    }
    /* Most likely samples, whose sum nobody means. */
    if (n_constants > 1 && n_constants == ax_length_of(play))
        return ax_refuse(play, "is a list of numbers without times; expected {\"time\": [...], "
                               "\"value\": [...]}");
    return ax_length_of(play) > 0 ? AXIL_OK : ax_expected(play, "at least one part");
}

axil_status ax_read_waveform(const ax_field *play, ax_waveform *waveform)
{
    *waveform = (ax_waveform){0};
    AX_TRY(ax_read_where(play, &waveform->where));
    encoding to = {.waveform = waveform, .count = 1};
    if (!AX_RESERVE(to.numbers, to.capacity, 1))
        return ax_out_of_memory(play->reader->err);
    to.numbers[0] = 0;
    axil_status status = read_parts(play, &to);
    if (status == AXIL_OK) {
        waveform->n_parts_values = (int32_t)to.count;
        waveform->parts = AX_DUPLICATE(play->reader->arena, to.numbers, to.count);
        status = waveform->parts ? AXIL_OK : ax_out_of_memory(play->reader->err);
    }
    free(to.numbers);
    return status;
}

int64_t ax_count_played(const ax_description *description)
{
    int64_t count = 0;
    for (int32_t i = 0; i < description->n_cells; i++)
        for (const ax_played *played = description->cells[i].played; played; played = played->next)
            count++;
    return count;
}
