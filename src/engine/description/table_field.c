/* Reads the table that a field names, from memory or from its file. */
#include "engine/description/npy.h"
#include "engine/description/parts.h"
#include "engine/description/tables.h"

axil_status ax_read_table(const ax_field *file, ax_arena *arena, ax_csv_table *table)
{
    axil_error **err = file->reader->err;
    const ax_stored_table *stored = NULL;
    if (ax_is(file, json_type_string))
        stored = ax_find_table(file->reader->tables, json_object_get_string(file->json));
    if (stored) {
        AX_TRY(ax_read_string(file, &table->path));
        AX_TRY(ax_blame(file, ax_read_stored_table(stored, table, arena, err)));
        return table->n_rows > 0 ? AXIL_OK : ax_field_warn(file, "the table has no rows");
    }
    AX_TRY(ax_read_path(file, &table->path));
    AX_TRY(ax_blame(file, ax_names_numpy_file(table->path) ? ax_npy_read(table, arena, err)
                                                           : ax_csv_read(table, arena, err)));
    return table->n_rows > 0 ? AXIL_OK : ax_field_warn(file, "the file has a header but no rows");
}
