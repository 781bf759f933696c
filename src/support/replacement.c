#include "support/replacement.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/descriptor.h"

enum { MOST_DRAFTS = 1000, SUFFIX_BYTES = 48, READ_AND_WRITE = 0666 };

static axil_status cannot_write(const char *path, axil_status status, axil_error **err)
{
    return ax_fail(err, status, "%s: cannot be written: %s", path, strerror(errno));
}

/* Others may be writing the same file, and a process that was killed leaves its draft. */
static int create_draft(const char *path, char *name, size_t capacity)
{
    for (int attempt = 0; attempt < MOST_DRAFTS; attempt++) {
        (void)snprintf(name, capacity, "%s.%ld-%d.part", path, (long)getpid(), attempt);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, READ_AND_WRITE);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

axil_status ax_open_replacement(const char *path, ax_replacement *out, axil_error **err)
{
    *out = (ax_replacement){.path = path};
    struct stat old;
    if (!*path || (stat(path, &old) == 0 && !S_ISREG(old.st_mode)))
        return ax_fail(err, AXIL_E_INPUT, "\"%s\" is no regular file; expected one, or a new name",
                       path);
    size_t capacity = strlen(path) + SUFFIX_BYTES;
    char *name = malloc(capacity);
    if (!name)
        return ax_out_of_memory(err);
    out->file = create_draft(path, name, capacity);
    if (out->file >= 0) {
        out->draft_path = name;
        return AXIL_OK;
    }
    bool is_bad_name = errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
    axil_status status = cannot_write(path, is_bad_name ? AXIL_E_INPUT : AXIL_E_PLATFORM, err);
    free(name);
    return status;
}

axil_status ax_write_replacement(ax_replacement *draft, const void *bytes, size_t n_bytes,
                                 axil_error **err)
{
    return ax_write_all(draft->file, bytes, n_bytes)
               ? AXIL_OK
               : cannot_write(draft->path, AXIL_E_PLATFORM, err);
}

/* Where this fails, a power cut may bring back the old file, which is still a whole one. */
static void sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    (void)fsync(folder);
    close(folder);
}

axil_status ax_commit_replacement(ax_replacement *draft, axil_error **err)
{
    if (TEMP_FAILURE_RETRY(fsync(draft->file)) != 0 || rename(draft->draft_path, draft->path) != 0)
        return cannot_write(draft->path, AXIL_E_PLATFORM, err);
    close(draft->file);
    sync_folder(dirname(draft->draft_path));
    free(draft->draft_path);
    draft->draft_path = NULL;
    return AXIL_OK;
}

void ax_close_replacement(ax_replacement *draft)
{
    if (!draft->draft_path)
        return;
    close(draft->file);
    (void)unlink(draft->draft_path);
    free(draft->draft_path);
    draft->draft_path = NULL;
}
