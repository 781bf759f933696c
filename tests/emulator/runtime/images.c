#include "images.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool ax_write_temporary_file(const void *bytes, size_t n_bytes, char *path)
{
    const char *folder = getenv("TMPDIR");
    (void)snprintf(path, PATH_MAX, "%s/axil-emulator-XXXXXX",
                   folder && folder[0] == '/' ? folder : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return false;
    bool written = write(file, bytes, n_bytes) == (ssize_t)n_bytes;
    if (close(file) == 0 && written)
        return true;
    (void)unlink(path);
    return false;
}

const ax_emulated_kernel *ax_open_image(const void *image, void **handle)
{
    *handle = NULL;
    if (strcmp(image, "emulated") == 0)
        return ax_emulated_kernels;
    const ax_image_header *header = image;
    char path[PATH_MAX];
    if (strcmp(image, AX_IMAGE_MARK) != 0 ||
        !ax_write_temporary_file(header + 1, header->n_bytes, path))
        return NULL;
    *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    (void)unlink(path);
    ax_image_entry *link_image = *handle ? (ax_image_entry *)dlsym(*handle, "ax_link_image") : NULL;
    if (!link_image) {
        ax_close_image(*handle);
        return NULL;
    }
    return link_image((ax_kernel_services){&ax_position, ax_block_barrier, ax_warp_barrier,
                                           ax_dynamic_shared_memory});
}

void ax_close_image(void *handle)
{
    if (handle)
        (void)dlclose(handle);
}
