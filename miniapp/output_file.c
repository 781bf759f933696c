#include "output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16 };

bool ax_output_fail(ax_output_file *file, int error)
{
    if (!file->error)
        file->error = error;
    return false;
}

bool ax_output_open(ax_output_file *file, const char *folder, const char *name)
{
    if (asprintf(&file->path, "%s/%s", folder, name) < 0) {
        file->path = NULL;
        return ax_output_fail(file, ENOMEM);
    }
    file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    file->is_open = file->descriptor >= 0;
    struct stat facts;
    if (!file->is_open || fstat(file->descriptor, &facts) != 0)
        return ax_output_fail(file, errno);
    file->is_regular = S_ISREG(facts.st_mode);
    return true;
}

static bool cut_to_whole_rows(ax_output_file *file)
{
    if (file->is_regular && ftruncate(file->descriptor, file->written_bytes) != 0)
        return ax_output_fail(file, errno);
    return true;
}

bool ax_output_keep(ax_output_file *file, off_t bytes)
{
    file->written_bytes = bytes;
    if (file->is_regular && lseek(file->descriptor, bytes, SEEK_SET) != bytes)
        return ax_output_fail(file, errno);
    return cut_to_whole_rows(file);
}

bool ax_output_flush(ax_output_file *file)
{
    for (size_t done = 0; !file->error && done < file->used_bytes;) {
        ssize_t bytes = write(file->descriptor, file->buffer + done, file->used_bytes - done);
        if (bytes > 0) {
            done += (size_t)bytes;
        } else if (bytes == 0 || errno != EINTR) {
            ax_output_fail(file, bytes == 0 ? ENOSPC : errno);
            cut_to_whole_rows(file);
        }
    }
    if (!file->error)
        file->written_bytes += (off_t)file->used_bytes;
    file->used_bytes = 0;
    return !file->error;
}

char *ax_output_begin_row(ax_output_file *file, size_t bytes)
{
    size_t with_line_end = bytes + 1;
    if (file->used_bytes + with_line_end > file->capacity_bytes)
        ax_output_flush(file);
    if (!file->error && with_line_end > file->capacity_bytes) {
        free(file->buffer);
        file->capacity_bytes = with_line_end + BUFFER_BYTES;
        file->buffer = malloc(file->capacity_bytes);
        if (!file->buffer)
            ax_output_fail(file, ENOMEM);
    }
    return file->error ? NULL : file->buffer + file->used_bytes;
}

void ax_output_end_bytes(ax_output_file *file, const char *end)
{
    file->used_bytes = (size_t)(end - file->buffer);
}

void ax_output_end_row(ax_output_file *file, char *end)
{
    *end = '\n';
    ax_output_end_bytes(file, end + 1);
}

bool ax_output_patch(ax_output_file *file, off_t offset, const char *bytes, size_t size)
{
    ssize_t written = pwrite(file->descriptor, bytes, size, offset);
    if (written != (ssize_t)size)
        ax_output_fail(file, written < 0 ? errno : ENOSPC);
    return !file->error;
}

bool ax_output_sync(ax_output_file *file)
{
    if (ax_output_flush(file) && file->is_regular && fsync(file->descriptor) != 0)
        ax_output_fail(file, errno);
    return !file->error;
}

bool ax_output_replace(ax_output_file *file, const char *row)
{
    if (file->is_regular && lseek(file->descriptor, 0, SEEK_SET) != 0)
        return ax_output_fail(file, errno);
    file->written_bytes = 0;
    char *text = ax_output_begin_row(file, strlen(row));
    if (!text)
        return false;
    ax_output_end_row(file, stpcpy(text, row));
    return ax_output_flush(file) && cut_to_whole_rows(file);
}

bool ax_output_close(ax_output_file *file)
{
    if (file->is_open) {
        ax_output_flush(file);
        /* Network file systems may report a full disk only now. */
        if (close(file->descriptor) != 0)
            ax_output_fail(file, errno);
        file->is_open = false;
    }
    return !file->error;
}

void ax_output_release(ax_output_file *file)
{
    ax_output_close(file);
    free(file->path);
    free(file->buffer);
    *file = (ax_output_file){0};
}
