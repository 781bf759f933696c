/* Code that the stand-in for NVRTC made: this header, then a shared object for the host. */
#ifndef AX_EMULATOR_IMAGES_H
#define AX_EMULATOR_IMAGES_H

#include <stdint.h>

#include "block.h"

#define AX_IMAGE_MARK "emulated image"

typedef struct ax_image_header {
    char mark[16];
    uint64_t n_bytes;
} ax_image_header;

/* The runtime's symbols are hidden, so a shared object is handed those that kernels use. */
typedef struct ax_kernel_services {
    ax_thread_position *position;
    int (*block_barrier)(const char *site, int vote);
    void (*warp_barrier)(const char *site);
    void *(*dynamic_shared_memory)(void);
} ax_kernel_services;

/* The shared object's one symbol, named ax_link_image. Returns its kernels. */
typedef const ax_emulated_kernel *ax_image_entry(ax_kernel_services services);

/* NULL if the image cannot be loaded. The text "emulated" stands for
 * ax_emulated_kernels, and has no handle. */
const ax_emulated_kernel *ax_open_image(const void *image, void **handle);
void ax_close_image(void *handle);

/* Makes a file with a new name under TMPDIR. The path has room for PATH_MAX. */
bool ax_write_temporary_file(const void *bytes, size_t n_bytes, char *path);

#endif
