/* A buffered file that only ever keeps whole rows, even when the disk fills. */
#ifndef AX_MINIAPP_OUTPUT_FILE_H
#define AX_MINIAPP_OUTPUT_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Zero-initialised, this is a closed file. */
typedef struct ax_output_file {
    char *path, *buffer;
    int descriptor;
    bool is_open, is_regular;
    size_t used_bytes, capacity_bytes;
    off_t written_bytes;
    int error; /* The first errno. No row is written after it. */
} ax_output_file;

/* Opens or makes the file, and leaves its contents alone. Calls that are false set `error`. */
bool ax_output_open(ax_output_file *file, const char *folder, const char *name);

/* Drops all but the first bytes of what the file had, and goes on after those. */
bool ax_output_keep(ax_output_file *file, off_t bytes);

/* Room for a row of at most `bytes`, or NULL. One of the next two says where the row ends: the
 * first adds a line end, and the second is for binary rows. */
char *ax_output_begin_row(ax_output_file *file, size_t bytes);
void ax_output_end_row(ax_output_file *file, char *end);
void ax_output_end_bytes(ax_output_file *file, const char *end);
bool ax_output_flush(ax_output_file *file);

/* Flushes, and waits until the rows would outlast a power cut. */
bool ax_output_sync(ax_output_file *file);

/* Changes bytes that were written before, even if the file has failed since. */
bool ax_output_patch(ax_output_file *file, off_t offset, const char *bytes, size_t size);

/* Makes one row the whole contents. It reuses the file's blocks, which a full disk allows. */
bool ax_output_replace(ax_output_file *file, const char *row);

/* Notes an errno, unless the file has one already, and is false. */
bool ax_output_fail(ax_output_file *file, int error);

bool ax_output_close(ax_output_file *file);
void ax_output_release(ax_output_file *file);

#endif
