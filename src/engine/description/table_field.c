/* Reads the table that a field names, from memory or from its file. */
#include "engine/description/npy.h"
#include "engine/description/parts.h"
#include "engine/description/table_files.h"
#include "engine/description/tables.h"

static axil_status note_file(const ax_reader *reader, const char *path)
{
    ax_table_file *file = AX_NEW(reader->arena, ax_table_file, 1);
    if (!file)
        return ax_out_of_memory(reader->err);
    *file = (ax_table_file){*reader->table_files, path};
    *reader->table_files = file;
    return AXIL_OK;
}

axil_status ax_find_table_path(const ax_field *field, ax_field *file)
{
    bool is_bare = ax_is(field, json_type_string);
    *file = is_bare ? *field : ax_member(field, "file");
    return is_bare ? AXIL_OK : AX_CHECK_KEYS(field, "file");
}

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
    AX_TRY(note_file(file->reader, table->path));
    return table->n_rows > 0 ? AXIL_OK : ax_field_warn(file, "the file has a header but no rows");
}
