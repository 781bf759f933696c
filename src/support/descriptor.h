/* Whole reads and writes, which signals do not cut short. */
#ifndef AX_SUPPORT_DESCRIPTOR_H
#define AX_SUPPORT_DESCRIPTOR_H

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

static inline bool ax_read_all(int file, void *bytes, size_t n_bytes)
{
    for (size_t done = 0; done < n_bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(file, (char *)bytes + done, n_bytes - done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static inline bool ax_write_all(int file, const void *bytes, size_t n_bytes)
{
    for (size_t done = 0; done < n_bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(file, (const char *)bytes + done, n_bytes - done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

#endif
