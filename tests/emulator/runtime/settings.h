/* The AXIL_EMULATOR_ variables, which README.md lists. The first call of the runtime reads them. */
#ifndef AX_EMULATOR_SETTINGS_H
#define AX_EMULATOR_SETTINGS_H

#include <limits.h>
#include <stdint.h>

enum { AX_MAX_DEVICES = 16 };

typedef enum ax_order { AX_FORWARDS, AX_BACKWARDS, AX_SHUFFLED } ax_order;

typedef struct ax_emulator_settings {
    ax_order order;
    int64_t seed, memory_bytes, shared_bytes, n_devices, architecture, failing_call;
    char log_path[PATH_MAX]; /* Empty for none. */
} ax_emulator_settings;

extern ax_emulator_settings ax_settings;

void ax_read_settings(void);

#endif
