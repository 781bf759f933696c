/* Reads where a population's cells lie. */
#include <math.h>

#include "engine/description/parts.h"
#include "engine/description/wiring.h"

/* A kilometre. It keeps every squared distance finite. */
static const double FARTHEST_UM = 1e9;

static axil_status read_coordinate(const ax_field *field, ax_range range, double *um)
{
    AX_TRY(ax_read_number(field, range, um));
    return fabs(*um) <= FARTHEST_UM ? AXIL_OK : ax_expected(field, "at most 1e9 um either way");
}

static axil_status read_triple(const ax_field *field, ax_range range, ax_position *out)
{
    if (ax_length_of(field) != 3)
        return ax_expected(field, "[x, y, z] in um");
    for (int axis = 0; axis < 3; axis++) {
        ax_field coordinate = ax_element(field, axis);
        AX_TRY(read_coordinate(&coordinate, range, &out->um[axis]));
    }
    return AXIL_OK;
}

axil_status ax_read_position(const ax_field *field, void *position)
{
    return read_triple(field, AX_ANY_NUMBER, position);
}

static axil_status check_count(const ax_field *field, double n_positions, int32_t n_cells)
{
    if (n_positions == n_cells)
        return AXIL_OK;
    return ax_refuse(field, "gives %.0f position%s, but the population's \"count\" is %d",
                     n_positions, n_positions == 1 ? "" : "s", n_cells);
}

static axil_status read_spacing(const ax_field *field, ax_position *out)
{
    if (ax_is(field, json_type_array))
        return read_triple(field, AX_NOT_NEGATIVE, out);
    AX_TRY(read_coordinate(field, AX_POSITIVE, &out->um[0]));
    out->um[1] = out->um[2] = out->um[0];
    return AXIL_OK;
}

static axil_status read_grid(const ax_field *field, int32_t n_cells, ax_positions_spec *out)
{
    AX_TRY(AX_CHECK_KEYS(field, "grid", "spacing", "origin"));
    ax_field grid = ax_member(field, "grid"), spacing = ax_member(field, "spacing"),
             origin = ax_member(field, "origin");
    if (ax_length_of(&grid) != 3)
        return ax_expected(&grid, "the numbers of cells along x, y and z, such as [20, 20, 1]");
    double n_positions = 1;
    for (int axis = 0; axis < 3; axis++) {
        ax_field count = ax_element(&grid, axis);
        AX_TRY(ax_read_count(&count, 0, &out->grid[axis]));
        n_positions *= out->grid[axis];
    }
    out->layout = AX_ON_GRID;
    AX_TRY(check_count(&grid, n_positions, n_cells));
    AX_TRY(read_spacing(&spacing, &out->spacing));
    return origin.is_given ? ax_read_position(&origin, &out->origin) : AXIL_OK;
}

static axil_status read_box(const ax_field *box, ax_positions_spec *out)
{
    if (ax_length_of(box) != 2)
        return ax_expected(box, "two opposite corners, such as [[0, 0, 0], [500, 500, 100]]");
    out->layout = AX_IN_BOX;
    for (int i = 0; i < 2; i++) {
        ax_field corner = ax_element(box, i);
        AX_TRY(ax_read_position(&corner, &out->corners[i]));
    }
    return AXIL_OK;
}

static axil_status read_file(const ax_field *file, int32_t n_cells, ax_arena *scratch,
                             ax_positions_spec *out)
{
    ax_csv_column columns[3] = {
        {.name = "x", .unit = "um", .kind = AX_CSV_NUMBER, .is_required = true},
        {.name = "y", .unit = "um", .kind = AX_CSV_NUMBER, .is_required = true},
        {.name = "z", .unit = "um", .kind = AX_CSV_NUMBER, .is_required = true}};
    ax_csv_table table = {.n_columns = 3, .columns = columns};
    axil_error **err = file->reader->err;
    AX_TRY(ax_read_table(file, scratch, &table));
    AX_TRY(check_count(file, (double)table.n_rows, n_cells));
    ax_position *listed = AX_NEW(file->reader->arena, ax_position, n_cells);
    if (!listed)
        return ax_out_of_memory(err);
    out->listed = listed;
    for (int32_t row = 0; row < n_cells; row++) {
        for (int axis = 0; axis < 3; axis++) {
            double um = listed[row].um[axis] = columns[axis].numbers[row];
            if (fabs(um) <= FARTHEST_UM)
                continue;
            ax_set_error(err, "%s is %g; expected at most 1e9 um either way", columns[axis].name,
                         um);
            return ax_blame(file, ax_blame_row(table.path, table.lines, row, err));
        }
    }
    return AXIL_OK;
}

static axil_status read_layout(const ax_field *field, int32_t n_cells, ax_positions_spec *out)
{
    ax_field box = ax_member(field, "box"), file = ax_member(field, "file");
    if (ax_is(field, json_type_object))
        AX_TRY(AX_CHECK_KEYS(field, "grid", "spacing", "origin", "box", "file"));
    if (ax_member(field, "grid").is_given)
        return read_grid(field, n_cells, out);
    if (!box.is_given && !file.is_given)
        return ax_expected(field,
                           "a list of [x, y, z], or an object with \"grid\", \"box\" or \"file\"");
    AX_TRY(AX_CHECK_KEYS(field, box.is_given ? "box" : "file"));
    if (box.is_given)
        return read_box(&box, out);
    ax_arena scratch = {0};
    axil_status status = read_file(&file, n_cells, &scratch, out);
    ax_arena_release(&scratch);
    return status;
}

axil_status ax_read_positions(const ax_field *population_field, ax_population_spec *population)
{
    ax_field field = ax_member(population_field, "positions");
    if (!field.is_given)
        return AXIL_OK;
    ax_positions_spec *out = AX_NEW(field.reader->arena, ax_positions_spec, 1);
    if (!out)
        return ax_out_of_memory(field.reader->err);
    population->positions = out;
    out->layout = AX_AS_LISTED;
    if (!ax_is(&field, json_type_array))
        return read_layout(&field, population->count, out);
    int32_t n_listed = 0;
    AX_TRY(AX_READ_ITEMS(&field, AX_ELEMENTS, ax_read_position, out->listed, n_listed));
    return check_count(&field, n_listed, population->count);
}
