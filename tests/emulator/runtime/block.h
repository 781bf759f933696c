/* Runs a kernel's blocks one after another, with a fiber for each thread. */
#ifndef AX_EMULATOR_BLOCK_H
#define AX_EMULATOR_BLOCK_H

#include <stdbool.h>
#include <stddef.h>

enum { AX_WARP_SIZE = 32, AX_MAX_BLOCK_SIZE = 1024 };

/* A kernel has one argument. */
typedef struct ax_emulated_kernel {
    const char *name;
    void (*run)(const void *argument);
    size_t argument_bytes;
    unsigned max_block_size; /* As in its __launch_bounds__. */
} ax_emulated_kernel;

/* What the built-in image holds. Whoever links the runtime defines it, with an empty last entry. */
extern const ax_emulated_kernel ax_emulated_kernels[];

typedef struct ax_grid {
    const ax_emulated_kernel *kernel;
    const void *argument;
    unsigned n_blocks, block_size;
    size_t shared_bytes;
} ax_grid;

void ax_run_grid(const ax_grid *launched);

/* The kernel that the calling host thread is running, or NULL. */
const ax_emulated_kernel *ax_running_kernel(void);

/* Unmaps the threads' stacks. */
void ax_release_threads(void);

/* The rest is for kernels. There is only an x, so other dimensions do not compile. */
typedef struct ax_thread_position {
    struct {
        unsigned x;
    } thread, block, block_size, grid_size;
} ax_thread_position;

extern ax_thread_position ax_position;

/* Returns whether any thread's vote was not zero. */
int ax_block_barrier(const char *site, int vote);
void ax_warp_barrier(const char *site);
void *ax_dynamic_shared_memory(void);

#endif
