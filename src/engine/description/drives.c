/* Reads drives, with the spike files that they name. */
#include <string.h>

#include "engine/description/generators.h"
#include "engine/description/parts.h"

static axil_status new_spikes(const ax_field *field, int64_t count, ax_drive_spec *drive,
                              ax_site_spike **spikes)
{
    ax_generator *generator = AX_NEW(field->reader->arena, ax_generator, 1);
    *spikes = AX_NEW(field->reader->arena, ax_site_spike, count);
    if (!generator || !*spikes)
        return ax_out_of_memory(field->reader->err);
    *generator = (ax_generator){.kind = AX_SEQUENCE, .n_spikes = count, .spikes = *spikes};
    drive->generator = generator;
    return AXIL_OK;
}

static axil_status read_shared_times(const ax_field *times, ax_drive_spec *drive)
{
    ax_site_spike *spikes = NULL;
    AX_TRY(new_spikes(times, ax_length_of(times), drive, &spikes));
    for (int32_t i = 0; i < ax_length_of(times); i++) {
        ax_field time = ax_element(times, i);
        spikes[i].cell = spikes[i].site = AX_EVERY;
        AX_TRY(ax_read_number(&time, AX_NOT_NEGATIVE, &spikes[i].time_ms));
    }
    return AXIL_OK;
}

static axil_status read_listed_trains(const ax_field *trains, ax_arena *scratch,
                                      ax_drive_spec *drive)
{
    const ax_spike_spec *listed = NULL;
    ax_site_spike *spikes = NULL;
    int64_t count = 0;
    AX_TRY(ax_read_trains(trains, scratch, &listed, &count));
    AX_TRY(new_spikes(trains, count, drive, &spikes));
    for (int64_t i = 0; i < count; i++)
        spikes[i] = (ax_site_spike){listed[i].time_ms, listed[i].cell, AX_EVERY};
    drive->n_listed_trains = ax_length_of(trains);
    return AXIL_OK;
}

static axil_status read_spike_table(const ax_field *file, ax_drive_spec *drive)
{
    enum { TIME, CELL, SITE, N_COLUMNS };
    ax_csv_column columns[N_COLUMNS] = {
        [TIME] = {.name = "time", .unit = "ms", .kind = AX_CSV_NOT_NEGATIVE, .is_required = true},
        [CELL] = {.name = "cell", .kind = AX_CSV_INDEX, .is_required = true},
        [SITE] = {.name = "site", .kind = AX_CSV_INDEX}};
    ax_csv_table table = {.n_columns = N_COLUMNS, .columns = columns};
    AX_TRY(ax_read_table(file, file->reader->arena, &table));
    drive->table = table.path;
    drive->lines = table.lines;
    ax_site_spike *spikes = NULL;
    AX_TRY(new_spikes(file, table.n_rows, drive, &spikes));
    const int32_t *site = columns[SITE].indices;
    for (int64_t row = 0; row < table.n_rows; row++)
        spikes[row] = (ax_site_spike){columns[TIME].numbers[row], columns[CELL].indices[row],
                                      site ? site[row] : AX_EVERY};
    return AXIL_OK;
}

static axil_status read_spikes(const ax_field *spikes, ax_drive_spec *drive)
{
    if (ax_is(spikes, json_type_object) || ax_is(spikes, json_type_string)) {
        ax_field file;
        AX_TRY(ax_find_table_path(spikes, &file));
        return read_spike_table(&file, drive);
    }
    if (!ax_is(spikes, json_type_array))
        return ax_expected(
            spikes, "a list of times, such a list for each cell, or {\"file\": \"spikes.csv\"}");
    ax_field first = ax_element(spikes, 0);
    if (!ax_is(&first, json_type_array))
        return read_shared_times(spikes, drive);
    ax_arena scratch = {0};
    axil_status status = read_listed_trains(spikes, &scratch, drive);
    ax_arena_release(&scratch);
    return status;
}

axil_status ax_read_drive_spec(const ax_field *field, void *drive_spec)
{
    ax_drive_spec *drive = drive_spec;
    ax_field to = ax_member(field, "to"), target = ax_member(field, "target"),
             weight = ax_member(field, "weight"), external = ax_member(field, "external"), kind;
    if (external.is_given)
        return ax_refuse(&external, "a drive cannot have your own generator; make a population "
                                    "with \"external\", and a projection from it");
    AX_TRY(AX_CHECK_KEYS(field, "to", "target", "weight", "poisson", "regular", "spikes"));
    AX_TRY(ax_read_where(field, &drive->where));
    AX_TRY(ax_read_string(&to, &drive->to));
    AX_TRY(ax_read_string(&target, &drive->target));
    if (ax_is(&weight, json_type_object))
        return ax_expected(&weight, "one number, which all of a drive's sites share; for weights "
                                    "that differ, use a population and a projection from it");
    AX_TRY(ax_read_number(&weight, AX_ANY_NUMBER, &drive->weight));
    AX_TRY(AX_FIND_KIND(field, &kind, "poisson", "regular", "spikes"));
    drive->n_listed_trains = -1;
    return strcmp(kind.key, "spikes") == 0 ? read_spikes(&kind, drive)
                                           : ax_read_generator(&kind, &drive->generator);
}
