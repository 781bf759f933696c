/* The header of a NumPy .npy file that holds a one-dimensional structured array. */
#ifndef AX_MINIAPP_NPY_H
#define AX_MINIAPP_NPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A double, or if `is_index` an int32_t. With a `repeats` above zero, a subarray of so many,
 * which `inner_repeats` above zero gives a second dimension. */
typedef struct ax_column {
    const char *name;
    bool is_index;
    int64_t repeats, inner_repeats;
} ax_column;

/* numpy.load refuses a longer header, unless it is told otherwise. */
enum { AX_NPY_LONGEST_HEADER = 10000 };

typedef struct ax_npy_header {
    char *bytes; /* The caller frees them. */
    size_t size, shape_offset, row_bytes;
} ax_npy_header;

/* A header for no rows. False for lack of memory. */
bool ax_npy_make_header(const ax_column *columns, int64_t n_columns, ax_npy_header *header);

/* The header's size stays the same. */
void ax_npy_set_rows(ax_npy_header *header, int64_t n_rows);

#endif
