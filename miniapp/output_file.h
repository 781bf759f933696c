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
    int error; /* The first errno. Nothing is written after it. */
} ax_output_file;

/* Opens or makes the file, and leaves its contents alone. Calls that are false set `error`. */
bool ax_output_open(ax_output_file *file, const char *folder, const char *name);

/* Drops the contents that the file had. */
bool ax_output_clear(ax_output_file *file);

/* Room for a row of at most `bytes`, or NULL. ax_output_end_row says where the row ends. */
char *ax_output_begin_row(ax_output_file *file, size_t bytes);
void ax_output_end_row(ax_output_file *file, char *end);
bool ax_output_flush(ax_output_file *file);

/* Makes one row the whole contents. It reuses the file's blocks, which a full disk allows. */
bool ax_output_replace(ax_output_file *file, const char *row);

bool ax_output_close(ax_output_file *file);
void ax_output_release(ax_output_file *file);

#endif
