/* Reads populations and projections, with the spike and edge files that they name. */
#include <math.h>

#include "engine/description/parts.h"
#include "engine/description/tables.h"

static axil_status read_table(const ax_field *file, ax_arena *arena, ax_csv_table *table)
{
    const ax_stored_table *stored = NULL;
    if (ax_is(file, json_type_string))
        stored = ax_find_table(file->reader->tables, json_object_get_string(file->json));
    if (stored) {
        AX_TRY(ax_read_string(file, &table->path));
        AX_TRY(ax_blame(file, ax_read_stored_table(stored, table, arena, file->reader->err)));
        return table->n_rows > 0 ? AXIL_OK : ax_field_warn(file, "the table has no rows");
    }
    AX_TRY(ax_read_path(file, &table->path));
    AX_TRY(ax_blame(file, ax_csv_read(table, arena, file->reader->err)));
    return table->n_rows > 0 ? AXIL_OK : ax_field_warn(file, "the file has a header but no rows");
}

static axil_status read_type_name(const ax_field *field, void *name)
{
    return ax_read_string(field, (const char **)name);
}

static axil_status new_spikes(const ax_field *field, int64_t count, ax_population_spec *population,
                              ax_spike_spec **spikes)
{
    population->spikes = *spikes = AX_NEW(field->reader->arena, ax_spike_spec, count);
    population->n_spikes = count;
    return *spikes ? AXIL_OK : ax_out_of_memory(field->reader->err);
}

static axil_status read_trains(const ax_field *trains, ax_population_spec *population)
{
    population->count = (int32_t)json_object_array_length(trains->json);
    int64_t n_spikes = 0;
    for (int32_t cell = 0; cell < population->count; cell++) {
        ax_field train = ax_element(trains, cell);
        if (!ax_is(&train, json_type_array))
            return ax_expected(&train, "a list of times for each cell, as in [[1, 2.5], [4]]");
        n_spikes += (int64_t)json_object_array_length(train.json);
    }
    ax_spike_spec *spike = NULL;
    AX_TRY(new_spikes(trains, n_spikes, population, &spike));
    for (int32_t cell = 0; cell < population->count; cell++) {
        ax_field train = ax_element(trains, cell);
        for (size_t i = 0; i < json_object_array_length(train.json); i++, spike++) {
            ax_field time = ax_element(&train, (int32_t)i);
            spike->cell = cell;
            AX_TRY(ax_read_number(&time, AX_NOT_NEGATIVE, &spike->time_ms));
        }
    }
    return AXIL_OK;
}

static axil_status read_spike_file(const ax_field *file, ax_arena *scratch,
                                   ax_population_spec *population)
{
    enum { TIME, CELL, N_COLUMNS };
    ax_csv_column columns[N_COLUMNS] = {
        [TIME] = {.name = "time", .kind = AX_CSV_NOT_NEGATIVE, .is_required = true},
        [CELL] = {.name = "cell", .kind = AX_CSV_INDEX, .is_required = true}};
    ax_csv_table table = {.n_columns = N_COLUMNS, .columns = columns};
    AX_TRY(read_table(file, scratch, &table));
    population->spike_file = table.lines ? table.path : NULL;
    ax_spike_spec *spikes = NULL;
    AX_TRY(new_spikes(file, table.n_rows, population, &spikes));
    for (int64_t row = 0; row < table.n_rows; row++) {
        spikes[row] = (ax_spike_spec){columns[TIME].numbers[row], columns[CELL].indices[row]};
        if (spikes[row].cell < population->count)
            continue;
        axil_error **err = file->reader->err;
        ax_set_error(err,
                     "cell is %d, but the population's \"count\" is %d; cells are numbered from 0",
                     spikes[row].cell, population->count);
        return ax_blame(file, ax_blame_row(table.path, table.lines, row, err));
    }
    return AXIL_OK;
}

static axil_status read_spikes(const ax_field *field, ax_population_spec *population)
{
    ax_field spikes = ax_member(field, "spikes"), count = ax_member(field, "count");
    if (ax_is(&spikes, json_type_string)) {
        ax_arena scratch = {0};
        axil_status status = read_spike_file(&spikes, &scratch, population);
        ax_arena_release(&scratch);
        return status;
    }
    if (!ax_is(&spikes, json_type_array))
        return ax_expected(&spikes, "a list of spike trains, or a CSV file's path");
    int32_t stated_count = population->count;
    AX_TRY(read_trains(&spikes, population));
    if (count.is_given && stated_count != population->count)
        return ax_refuse(&count, "is %d, but the number of trains in \"spikes\" is %d",
                         stated_count, population->count);
    return AXIL_OK;
}

axil_status ax_read_population_spec(const ax_field *field, void *population_spec)
{
    ax_population_spec *population = population_spec;
    AX_TRY(ax_read_name(field, &population->name));
    AX_TRY(AX_CHECK_KEYS(field, "cell", "count", "spikes"));
    AX_TRY(ax_check_one_of(field, "cell", "spikes"));
    AX_TRY(ax_read_where(field, &population->where));
    population->count = 1;
    AX_TRY(ax_optional_count(field, "count", 0, &population->count));
    ax_field cell = ax_member(field, "cell");
    if (!cell.is_given)
        return read_spikes(field, population);
    return AX_READ_ITEMS(&cell, AX_ONE_OR_MORE, read_type_name, population->cell_types,
                         population->n_cell_types);
}

static axil_status read_edge_file(const ax_field *file, ax_edge_table *edges)
{
    enum { SOURCE, CELL, SITE, WEIGHT, DELAY, N_COLUMNS };
    ax_csv_column columns[N_COLUMNS] = {
        [SOURCE] = {.name = "source", .kind = AX_CSV_INDEX, .is_required = true},
        [CELL] = {.name = "cell", .kind = AX_CSV_INDEX, .is_required = true},
        [SITE] = {.name = "site", .kind = AX_CSV_INDEX},
        [WEIGHT] = {.name = "weight", .kind = AX_CSV_NUMBER},
        [DELAY] = {.name = "delay", .kind = AX_CSV_NOT_NEGATIVE}};
    ax_csv_table table = {.n_columns = N_COLUMNS, .columns = columns};
    AX_TRY(read_table(file, file->reader->arena, &table));
    *edges = (ax_edge_table){.file = table.path,
                             .count = table.n_rows,
                             .line = table.lines,
                             .source = columns[SOURCE].indices,
                             .cell = columns[CELL].indices,
                             .site = columns[SITE].indices,
                             .weight = columns[WEIGHT].numbers,
                             .delay_ms = columns[DELAY].numbers};
    return AXIL_OK;
}

static axil_status read_rule(const ax_field *field, ax_projection_spec *projection)
{
    if (ax_is_text(field, "all") || ax_is_text(field, "one_to_one")) {
        projection->rule = ax_is_text(field, "all") ? AX_RULE_ALL : AX_RULE_ONE_TO_ONE;
        return AXIL_OK;
    }
    if (!ax_is(field, json_type_object))
        return ax_expected(field,
                           "\"all\", \"one_to_one\", {\"shift\": 1} or {\"file\": \"edges.csv\"}");
    AX_TRY(AX_CHECK_KEYS(field, "shift", "file"));
    AX_TRY(ax_check_one_of(field, "shift", "file"));
    ax_field shift = ax_member(field, "shift"), file = ax_member(field, "file");
    projection->rule = shift.is_given ? AX_RULE_SHIFT : AX_RULE_EDGES;
    return shift.is_given ? ax_read_whole(&shift, -INT64_MAX, INT64_MAX, &projection->shift)
                          : read_edge_file(&file, &projection->edges);
}

/* A weight or a delay, which an edge file's column overrides. */
static axil_status read_shared_value(const ax_field *field, ax_range range, bool has_column,
                                     double *value)
{
    *value = NAN;
    if (has_column && !field->is_given)
        return AXIL_OK;
    AX_TRY(ax_read_number(field, range, value));
    return has_column ? ax_field_warn(field, "has no effect, since the edge file has this column")
                      : AXIL_OK;
}

axil_status ax_read_projection_spec(const ax_field *field, void *projection_spec)
{
    ax_projection_spec *projection = projection_spec;
    AX_TRY(AX_CHECK_KEYS(field, "from", "to", "target", "rule", "weight", "delay", "detector"));
    ax_field from = ax_member(field, "from"), to = ax_member(field, "to"),
             target = ax_member(field, "target"), detector = ax_member(field, "detector"),
             rule = ax_member(field, "rule"), weight = ax_member(field, "weight"),
             delay = ax_member(field, "delay");
    AX_TRY(ax_read_where(field, &projection->where));
    AX_TRY(ax_read_string(&from, &projection->from));
    AX_TRY(ax_read_string(&to, &projection->to));
    AX_TRY(ax_read_string(&target, &projection->target));
    if (detector.is_given)
        AX_TRY(ax_read_string(&detector, &projection->detector));
    AX_TRY(read_rule(&rule, projection));
    const ax_edge_table *edges = &projection->edges;
    AX_TRY(read_shared_value(&weight, AX_ANY_NUMBER, edges->weight != NULL, &projection->weight));
    return read_shared_value(&delay, AX_NOT_NEGATIVE, edges->delay_ms != NULL,
                             &projection->delay_ms);
}
