/* Cuts lines of a CSV file into fields, and finds its header and separator. */
#ifndef AX_ENGINE_CSV_HEADER_H
#define AX_ENGINE_CSV_HEADER_H

#include "engine/description/csv.h"

typedef struct ax_csv_field {
    const char *begin, *end; /* Without quotes and surrounding spaces. */
} ax_csv_field;

/* For "%.*s" in messages. */
#define AX_CSV_QUOTE(field) (int)AX_MIN((field).end - (field).begin, 60), (field).begin

/* Cuts the next field off *cursor, which becomes NULL after the last. A '#' outside quotes ends
 * the line, as does a line break. A space as the separator stands for any run of blanks. */
ax_csv_field ax_csv_next_field(const char **cursor, char separator);

typedef struct ax_csv_header {
    char separator;
    int32_t line;
    int n_named;
    struct {
        int64_t position; /* Rising. Columns without a name lie between. */
        ax_csv_column *column;
    } named[AX_CSV_MOST_COLUMNS];
} ax_csv_header;

/* `text` has fewer than INT32_MAX lines. */
axil_status ax_csv_find_header(const ax_csv_table *table, const char *text, ax_csv_header *header,
                               axil_error **err);

/* For any header, a stored table's too. Their messages leave out the place. */
axil_status ax_csv_add_name(const ax_csv_table *table, ax_csv_field name, int64_t position,
                            ax_csv_header *header, axil_error **err);
axil_status ax_csv_check_required(const ax_csv_table *table, const ax_csv_header *header,
                                  axil_error **err);

#endif
