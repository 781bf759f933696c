/* Tables in memory, which stand in for CSV files. */
#ifndef AX_ENGINE_TABLES_H
#define AX_ENGINE_TABLES_H

#include "engine/description/csv.h"

typedef struct ax_stored_table ax_stored_table;

/* NULL if there is none of that name. `tables` may be NULL. */
const ax_stored_table *ax_find_table(const axil_tables *tables, const char *name);

/* As ax_csv_read, but the results may point into the stored table, and have no lines. */
axil_status ax_read_stored_table(const ax_stored_table *stored, ax_csv_table *table,
                                 ax_arena *arena, axil_error **err);

#endif
