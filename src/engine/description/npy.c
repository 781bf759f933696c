#include "engine/description/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "engine/description/npy_header.h"

/* Rows are converted in pieces that stay in the processor's cache. */
enum { PIECE_BYTES = 1 << 16 };

typedef struct row_reader {
    ax_csv_table *table;
    ax_npy_header header;
    int32_t *indices[AX_CSV_MOST_COLUMNS]; /* These two are by the header's fields. */
    double *numbers[AX_CSV_MOST_COLUMNS];
    char *piece;
    double *values; /* One column of the piece. */
    axil_error **err;
} row_reader;

bool ax_names_numpy_file(const char *path)
{
    static const char *const endings[] = {".npy", ".NPY", ".npz", ".pkl", ".pickle"};
    const char *ending = strrchr(path, '.');
    for (int i = 0; ending && i < AX_COUNT_OF(endings); i++)
        if (strcmp(ending, endings[i]) == 0)
            return true;
    return false;
}

static double from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

typedef union any_number {
    char bytes[8];
    int8_t i1;
    int16_t i2;
    int32_t i4;
    int64_t i8;
    uint8_t u1;
    uint16_t u2;
    uint32_t u4;
    uint64_t u8;
    float f4;
    double f8;
} any_number;

static inline double value_of(any_number number, char kind, int n_bytes)
{
    switch (n_bytes) {
    case 1:
        return kind == 'i' ? number.i1 : number.u1;
    case 2:
        if (kind == 'f')
            return from_half(number.u2);
        return kind == 'i' ? number.i2 : number.u2;
    case 4:
        if (kind == 'f')
            return number.f4;
        return kind == 'i' ? (double)number.i4 : (double)number.u4;
    default:
        if (kind == 'f')
            return number.f8;
        return kind == 'i' ? (double)number.i8 : (double)number.u8;
    }
}

/* Each caller passes a constant size, which makes the copy one load. */
static inline void decode_sized(const row_reader *reader, ax_npy_field field, int n_bytes,
                                int64_t n_rows)
{
    const char *bytes = reader->piece + field.offset;
    for (int64_t row = 0; row < n_rows; row++, bytes += reader->header.row_bytes) {
        any_number number;
        if (field.is_swapped)
            for (int i = 0; i < n_bytes; i++)
                number.bytes[i] = bytes[n_bytes - 1 - i];
        else
            memcpy(number.bytes, bytes, (size_t)n_bytes);
        reader->values[row] = value_of(number, field.kind, n_bytes);
    }
}

static void decode(const row_reader *reader, ax_npy_field field, int64_t n_rows)
{
    if (field.n_bytes == 8)
        decode_sized(reader, field, 8, n_rows);
    else if (field.n_bytes == 4)
        decode_sized(reader, field, 4, n_rows);
    else if (field.n_bytes == 2)
        decode_sized(reader, field, 2, n_rows);
    else
        decode_sized(reader, field, 1, n_rows);
}

static axil_status take_column(const row_reader *reader, int index, int64_t first, int64_t n_rows)
{
    ax_npy_field field = reader->header.fields[index];
    ax_csv_kind kind = field.column->kind;
    decode(reader, field, n_rows);
    for (int64_t i = 0; i < n_rows; i++) {
        double value = reader->values[i];
        if (!ax_csv_accepts(kind, value))
            return ax_refuse_value(reader->table, field.column, first + i, value, reader->err);
        if (kind == AX_CSV_INDEX)
            reader->indices[index][first + i] = (int32_t)value;
        else
            reader->numbers[index][first + i] = value + 0.0; /* Turns -0 into 0. */
    }
    return AXIL_OK;
}

static axil_status refuse_length(const row_reader *reader, const char *how)
{
    return ax_fail(reader->err, AXIL_E_INPUT,
                   "%s: is %s than the %" PRId64 " rows that its header states; save one array to "
                   "it again with numpy.save",
                   reader->table->path, how, reader->header.n_rows);
}

static axil_status read_rows(row_reader *reader, FILE *file, ax_arena *scratch)
{
    const ax_npy_header *header = &reader->header;
    int64_t piece_rows = AX_MAX(PIECE_BYTES / header->row_bytes, 1);
    reader->piece = AX_NEW(scratch, char, (piece_rows * header->row_bytes));
    reader->values = AX_NEW(scratch, double, piece_rows);
    if (!reader->piece || !reader->values)
        return ax_out_of_memory(reader->err);
    for (int64_t first = 0; first < header->n_rows; first += piece_rows) {
        int64_t n_rows = AX_MIN(piece_rows, header->n_rows - first);
        if (fread(reader->piece, (size_t)header->row_bytes, (size_t)n_rows, file) < (size_t)n_rows)
            return ferror(file) ? ax_fail(reader->err, AXIL_E_INPUT, "%s: cannot read: %s",
                                          reader->table->path, strerror(errno))
                                : refuse_length(reader, "shorter");
        for (int i = 0; i < header->n_fields; i++)
            AX_TRY(take_column(reader, i, first, n_rows));
    }
    reader->table->n_rows = header->n_rows;
    return fgetc(file) == EOF ? AXIL_OK : refuse_length(reader, "longer");
}

static axil_status read_file(row_reader *reader, FILE *file, ax_arena *arena, ax_arena *scratch)
{
    ax_npy_header *header = &reader->header;
    axil_status status = ax_npy_read_header(file, reader->table, header, reader->err);
    if (status != AXIL_OK) {
        ax_prefix_error(reader->err, "%s: ", reader->table->path);
        return status;
    }
    /* A damaged header should not make us allocate for rows that are not there. */
    struct stat info;
    if (fstat(fileno(file), &info) == 0 && S_ISREG(info.st_mode) &&
        info.st_size < header->n_rows * header->row_bytes)
        return refuse_length(reader, "shorter");
    for (int i = 0; i < header->n_fields; i++) {
        if (!ax_csv_make_array(header->fields[i].column, header->n_rows, arena, &reader->indices[i],
                               &reader->numbers[i]))
            return ax_out_of_memory(reader->err);
    }
    return read_rows(reader, file, scratch);
}

axil_status ax_npy_read(ax_csv_table *table, ax_arena *arena, axil_error **err)
{
    FILE *file = fopen(table->path, "rbe");
    if (!file)
        return ax_fail(err, AXIL_E_INPUT, "%s: cannot open: %s", table->path, strerror(errno));
    row_reader reader = {.table = table, .err = err};
    ax_arena scratch = {0};
    axil_status status = read_file(&reader, file, arena, &scratch);
    ax_arena_release(&scratch);
    (void)fclose(file);
    return status;
}
