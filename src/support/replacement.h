/* Replaces a file all at once. Whenever the process or the machine stops, its name leads to the
 * whole old file or the whole new one. */
#ifndef AX_SUPPORT_REPLACEMENT_H
#define AX_SUPPORT_REPLACEMENT_H

#include <stddef.h>

#include "support/error.h"

/* Zero-initialised, this can be closed. */
typedef struct ax_replacement {
    const char *path;
    char *draft_path; /* NULL unless the draft exists. */
    int file;
} ax_replacement;

/* Makes a draft beside `path`, which must outlive it. */
axil_status ax_open_replacement(const char *path, ax_replacement *out, axil_error **err);
axil_status ax_write_replacement(ax_replacement *draft, const void *bytes, size_t n_bytes,
                                 axil_error **err);
axil_status ax_commit_replacement(ax_replacement *draft, axil_error **err);

/* Removes a draft that was not committed. */
void ax_close_replacement(ax_replacement *draft);

#endif
