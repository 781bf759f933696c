/* Reads the entries of "monitors" and "stimuli". */
#include <math.h>
#include <string.h>

#include "engine/description/generators.h"
#include "engine/description/parts.h"
#include "engine/instruments/entries.h"

/* Of grey matter, and LFPykit's default. */
static const double usual_conductivity_S_per_m = 0.3;

/* So that "monitor-NAME.csv" and its temporary names fit any file system. */
enum { LONGEST_NAME = 200 };

static axil_status read_text(const ax_field *field, void *text)
{
    return ax_read_string(field, (const char **)text);
}

static axil_status read_index(const ax_field *field, void *index)
{
    return ax_read_count(field, 0, index);
}

static axil_status read_number(const ax_field *field, void *number)
{
    return ax_read_number(field, AX_ANY_NUMBER, number);
}

static axil_status read_cells(const ax_field *field, const char *key, ax_cell_list_entry *out)
{
    ax_field populations = ax_member(field, key), cell = ax_member(field, "cell");
    out->key = key;
    AX_TRY(ax_read_where(field, &out->where));
    if (!populations.is_given)
        return ax_expected(&populations, "the name of a population");
    AX_TRY(AX_READ_ITEMS(&populations, AX_ONE_OR_MORE, read_text, out->populations,
                         out->n_populations));
    if (!cell.is_given)
        return AXIL_OK;
    if (out->n_populations > 1)
        return ax_refuse(&cell, "counts within one population, but there are %d",
                         out->n_populations);
    AX_TRY(AX_READ_ITEMS(&cell, AX_ONE_OR_MORE, read_index, out->indices, out->n_indices));
    for (int32_t i = 1; i < out->n_indices; i++)
        if (out->indices[i] <= out->indices[i - 1])
            return ax_refuse(&cell, "has %d after %d; expected rising indices", out->indices[i],
                             out->indices[i - 1]);
    return AXIL_OK;
}

static axil_status check_channels(const ax_field *field, int64_t count)
{
    if (count >= 1 && count <= AX_MOST_CHANNELS)
        return AXIL_OK;
    return ax_refuse(field, "gives %lld channels; expected from 1 to %d", (long long)count,
                     AX_MOST_CHANNELS);
}

static axil_status read_weight_table(const ax_field *field, ax_matrix_entry *out)
{
    ax_field file;
    AX_TRY(ax_find_table_path(field, &file));
    ax_csv_column columns[] = {{.name = "channel", .kind = AX_CSV_INDEX, .is_required = true},
                               {.name = "segment", .kind = AX_CSV_INDEX, .is_required = true},
                               {.name = "weight", .kind = AX_CSV_NUMBER, .is_required = true}};
    ax_csv_table table = {.n_columns = AX_COUNT_OF(columns), .columns = columns};
    AX_TRY(ax_read_table(&file, field->reader->arena, &table));
    int64_t n_rows = 0;
    for (int64_t i = 0; i < table.n_rows; i++)
        n_rows = AX_MAX(n_rows, (int64_t)columns[0].indices[i] + 1);
    *out = (ax_matrix_entry){(int32_t)AX_MIN(n_rows, INT32_MAX),
                             table.n_rows,
                             columns[2].numbers,
                             columns[0].indices,
                             columns[1].indices,
                             false,
                             table.path,
                             table.lines};
    return check_channels(&file, n_rows);
}

static axil_status read_weights(const ax_field *field, ax_matrix_entry *out)
{
    if (ax_is(field, json_type_object))
        return read_weight_table(field, out);
    ax_field first = ax_element(field, 0);
    if (ax_length_of(field) == 0 || !ax_is(&first, json_type_array))
        return ax_expected(field, "a list of weights for each channel, such as [[1, 0], [0, 1]], "
                                  "or {\"file\": \"weights.csv\"}");
    AX_TRY(check_channels(field, ax_length_of(field)));
    const int32_t length = ax_length_of(&first);
    for (int32_t r = 1; r < ax_length_of(field); r++) {
        ax_field row = ax_element(field, r);
        if (!ax_is(&row, json_type_array) || ax_length_of(&row) != length)
            return ax_refuse(&row, "is not a list of %d weights, as the first row is", length);
    }
    *out = (ax_matrix_entry){ax_length_of(field), .count = (int64_t)ax_length_of(field) * length};
    double *next = AX_NEW(field->reader->arena, double, out->count);
    if (!next)
        return ax_out_of_memory(field->reader->err);
    out->numbers = next;
    for (int32_t r = 0; r < out->n_rows; r++) {
        ax_field row = ax_element(field, r);
        for (int32_t i = 0; i < length; i++) {
            ax_field weight = ax_element(&row, i);
            AX_TRY(read_number(&weight, next++));
        }
    }
    return AXIL_OK;
}

static axil_status read_conductivity(const ax_field *field, double *S_per_m)
{
    *S_per_m = usual_conductivity_S_per_m;
    return ax_optional_number(field, "conductivity", AX_POSITIVE, S_per_m);
}

static axil_status read_electrodes(const ax_field *field, ax_electrodes *out)
{
    ax_field list = ax_member(field, "electrodes"), sources = ax_member(field, "sources");
    ax_field first = ax_element(&list, 0);
    if (ax_length_of(&list) == 0 || !ax_is(&first, json_type_array))
        return ax_expected(&list, "a list of positions in um, such as [[20, 0, 0]]");
    AX_TRY(check_channels(&list, ax_length_of(&list)));
    AX_TRY(AX_READ_ITEMS(&list, AX_ELEMENTS, ax_read_position, out->at, out->count));
    out->has_point_sources = ax_is_text(&sources, "point");
    if (sources.is_given && !out->has_point_sources && !ax_is_text(&sources, "line"))
        return ax_expected(&sources, "\"line\" or \"point\"");
    return read_conductivity(field, &out->conductivity_S_per_m);
}

static axil_status read_variable(const ax_field *field, ax_monitor_entry *out)
{
    ax_field at = ax_member(field, "at"), on = ax_member(field, "on"), of = ax_member(field, "of"),
             variable = ax_member(field, "variable"), population = ax_member(field, "population");
    if (out->cells.n_populations > 1)
        return ax_refuse(&population, "only a sum can have several; make a monitor for each");
    out->variable = (ax_variable_spec){.where = out->cells.where, .name = "v"};
    if (of.is_given && !variable.is_given)
        return ax_expected(&variable, "a variable of the placed mechanism, such as \"g\" or \"i\"");
    if (variable.is_given)
        AX_TRY(ax_read_string(&variable, &out->variable.name));
    if (at.is_given)
        return AX_READ_ITEMS(&at, AX_ONE_OR_MORE, ax_read_site_spec, out->sites, out->n_sites);
    if (on.is_given)
        return ax_read_region_spec(&on, &out->on);
    return of.is_given ? ax_read_string(&of, &out->variable.of) : AXIL_OK;
}

static axil_status read_times(const ax_field *field, ax_monitor_times *out)
{
    *out = (ax_monitor_times){.stop_ms = INFINITY};
    AX_TRY(ax_optional_number(field, "sample", AX_POSITIVE, &out->every_ms));
    AX_TRY(ax_optional_number(field, "start", AX_NOT_NEGATIVE, &out->start_ms));
    AX_TRY(ax_optional_number(field, "stop", AX_NOT_NEGATIVE, &out->stop_ms));
    ax_field stop = ax_member(field, "stop");
    return ax_check_stop(&stop, out->start_ms, out->stop_ms);
}

static axil_status check_only_with(const ax_field *field, const char *key, const char *other)
{
    ax_field member = ax_member(field, key);
    if (member.is_given && !ax_member(field, other).is_given)
        return ax_refuse(&member, "has no meaning without \"%s\"", other);
    return AXIL_OK;
}

static axil_status check_monitor_keys(const ax_field *field)
{
    static const char *const kinds[] = {"electrodes", "dipole", "weights", "at", "on", "of"};
    enum { N_SUMS = 3 };
    AX_TRY(AX_CHECK_KEYS(field, "population", "cell", "sample", "start", "stop", "variable", "at",
                         "on", "of", "electrodes", "sources", "conductivity", "dipole", "weights"));
    for (int i = 0; i < AX_COUNT_OF(kinds); i++) {
        for (int other = i + 1; other < AX_COUNT_OF(kinds); other++)
            AX_TRY(ax_check_not_both(field, kinds[i], kinds[other]));
        if (i < N_SUMS)
            AX_TRY(ax_check_not_both(field, kinds[i], "variable"));
    }
    AX_TRY(check_only_with(field, "sources", "electrodes"));
    return check_only_with(field, "conductivity", "electrodes");
}

static axil_status read_monitor_name(const ax_field *field, const char **name)
{
    size_t length = strspn(field->key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                       "0123456789_-");
    if (length == 0 || length > LONGEST_NAME || field->key[length] != '\0')
        return ax_refuse(field,
                         "a monitor's name is part of its file's; expected at most %d of the "
                         "letters A to Z, digits, '_' and '-'",
                         LONGEST_NAME);
    return ax_read_key(field, name);
}

axil_status ax_read_monitor_entry(const ax_field *field, void *entry)
{
    ax_monitor_entry *out = entry;
    AX_TRY(read_monitor_name(field, &out->name));
    AX_TRY(check_monitor_keys(field));
    AX_TRY(read_cells(field, "population", &out->cells));
    AX_TRY(read_times(field, &out->times));
    ax_field dipole = ax_member(field, "dipole"), weights = ax_member(field, "weights");
    if (dipole.is_given) {
        out->kind = AX_OF_DIPOLE;
        bool is_true = ax_is(&dipole, json_type_boolean) && json_object_get_boolean(dipole.json);
        return is_true ? AXIL_OK : ax_expected(&dipole, "true");
    }
    if (weights.is_given) {
        out->kind = AX_OF_WEIGHTS;
        return read_weights(&weights, &out->weights);
    }
    if (!ax_member(field, "electrodes").is_given)
        return read_variable(field, out);
    out->kind = AX_OF_ELECTRODES;
    return read_electrodes(field, &out->electrodes);
}

static axil_status read_transfer(const ax_field *field, ax_matrix_entry *out)
{
    *out = (ax_matrix_entry){.n_rows = 1, .may_repeat = true};
    if (ax_is(field, json_type_array)) {
        int32_t count = 0;
        out->count = ax_length_of(field);
        return AX_READ_ITEMS(field, AX_ELEMENTS, read_number, out->numbers, count);
    }
    if (!ax_is(field, json_type_object))
        return ax_expected(field, "a list with the mV outside each segment, or "
                                  "{\"file\": \"transfer.csv\"}");
    ax_field file;
    AX_TRY(ax_find_table_path(field, &file));
    ax_csv_column value = {
        .name = "value", .unit = "mV", .kind = AX_CSV_NUMBER, .is_required = true};
    ax_csv_table table = {.n_columns = 1, .columns = &value};
    AX_TRY(ax_read_table(&file, field->reader->arena, &table));
    out->count = table.n_rows;
    out->numbers = value.numbers;
    return AXIL_OK;
}

static axil_status read_uniform_field(const ax_field *field, ax_position *V_per_m)
{
    if (ax_length_of(field) != 3)
        return ax_expected(field, "[Ex, Ey, Ez] in V/m");
    for (int axis = 0; axis < 3; axis++) {
        ax_field component = ax_element(field, axis);
        AX_TRY(read_number(&component, &V_per_m->um[axis]));
    }
    return AXIL_OK;
}

axil_status ax_read_stimulus_entry(const ax_field *field, void *entry)
{
    ax_stimulus_entry *out = entry;
    AX_TRY(AX_CHECK_KEYS(field, "to", "play", "electrode", "conductivity", "field", "transfer"));
    AX_TRY(read_cells(field, "to", &out->cells));
    ax_field play = ax_member(field, "play"), kind;
    AX_TRY(ax_read_waveform(&play, &out->waveform));
    if (out->waveform.has_noise || out->waveform.has_white)
        return ax_refuse(&play, "a stimulus cannot draw noise; give its values as \"time\" and "
                                "\"value\", or in a \"file\"");
    AX_TRY(AX_FIND_KIND(field, &kind, "electrode", "field", "transfer"));
    AX_TRY(check_only_with(field, "conductivity", "electrode"));
    if (strcmp(kind.key, "electrode") == 0) {
        AX_TRY(ax_read_position(&kind, &out->source.vector));
        return read_conductivity(field, &out->source.conductivity_S_per_m);
    }
    out->source.kind = strcmp(kind.key, "field") == 0 ? AX_FROM_FIELD : AX_FROM_TRANSFER;
    return out->source.kind == AX_FROM_FIELD ? read_uniform_field(&kind, &out->source.vector)
                                             : read_transfer(&kind, &out->transfer_mV);
}
