/* Reads populations, with the spike files that they name. */
#include <string.h>

#include "engine/description/generators.h"
#include "engine/description/parts.h"
#include "engine/description/wiring.h"

static axil_status read_type_name(const ax_field *field, void *name)
{
    return ax_read_string(field, (const char **)name);
}

axil_status ax_read_trains(const ax_field *trains, ax_arena *arena, const ax_spike_spec **spikes,
                           int64_t *n_spikes)
{
    *n_spikes = 0;
    for (int32_t cell = 0; cell < ax_length_of(trains); cell++) {
        ax_field train = ax_element(trains, cell);
        if (!ax_is(&train, json_type_array))
            return ax_expected(&train, "a list of times for each cell, as in [[1, 2.5], [4]]");
        *n_spikes += (int64_t)json_object_array_length(train.json);
    }
    ax_spike_spec *spike = AX_NEW(arena, ax_spike_spec, *n_spikes);
    if (!spike)
        return ax_out_of_memory(trains->reader->err);
    *spikes = spike;
    for (int32_t cell = 0; cell < ax_length_of(trains); cell++) {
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
        [TIME] = {.name = "time", .unit = "ms", .kind = AX_CSV_NOT_NEGATIVE, .is_required = true},
        [CELL] = {.name = "cell", .kind = AX_CSV_INDEX, .is_required = true}};
    ax_csv_table table = {.n_columns = N_COLUMNS, .columns = columns};
    AX_TRY(ax_read_table(file, scratch, &table));
    ax_spike_spec *spikes = AX_NEW(file->reader->arena, ax_spike_spec, table.n_rows);
    if (!spikes)
        return ax_out_of_memory(file->reader->err);
    population->spikes = spikes;
    population->n_spikes = table.n_rows;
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
    if (ax_is(&spikes, json_type_object) || ax_is(&spikes, json_type_string)) {
        ax_field file;
        AX_TRY(ax_find_table_path(&spikes, &file));
        ax_arena scratch = {0};
        axil_status status = read_spike_file(&file, &scratch, population);
        ax_arena_release(&scratch);
        return status;
    }
    if (!ax_is(&spikes, json_type_array))
        return ax_expected(&spikes, "a list of spike trains, or {\"file\": \"spikes.csv\"}");
    int32_t stated_count = population->count;
    population->count = ax_length_of(&spikes);
    AX_TRY(
        ax_read_trains(&spikes, field->reader->arena, &population->spikes, &population->n_spikes));
    if (count.is_given && stated_count != population->count)
        return ax_refuse(&count, "is %d, but the number of trains in \"spikes\" is %d",
                         stated_count, population->count);
    return AXIL_OK;
}

static axil_status read_members(const ax_field *field, ax_population_spec *population)
{
    ax_field kind;
    AX_TRY(AX_FIND_KIND(field, &kind, "cell", "spikes", "poisson", "regular", "external"));
    if (strcmp(kind.key, "cell") == 0)
        return AX_READ_ITEMS(&kind, AX_ONE_OR_MORE, read_type_name, population->cell_types,
                             population->n_cell_types);
    if (strcmp(kind.key, "spikes") == 0)
        return read_spikes(field, population);
    return ax_read_generator(&kind, &population->generator);
}

axil_status ax_read_population_spec(const ax_field *field, void *population_spec)
{
    ax_population_spec *population = population_spec;
    AX_TRY(ax_read_name(field, &population->name));
    AX_TRY(AX_CHECK_KEYS(field, "cell", "count", "spikes", "poisson", "regular", "external",
                         "positions"));
    AX_TRY(ax_read_where(field, &population->where));
    population->count = 1;
    AX_TRY(ax_optional_count(field, "count", 0, &population->count));
    AX_TRY(read_members(field, population));
    return ax_read_positions(field, population);
}
