#include "settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fault.h"

ax_emulator_settings ax_settings;

static int64_t read_number(const char *name, int64_t fallback, long long limit)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return fallback;
    char *end = NULL;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (*end || errno || value < 0 || value > limit)
        ax_fault("%s is \"%s\"; expected a whole number from 0 to %lld", name, text, limit);
    return value;
}

static ax_order read_order(void)
{
    const char *text = getenv("AXIL_EMULATOR_ORDER");
    if (!text || !*text || strcmp(text, "shuffled") == 0)
        return AX_SHUFFLED;
    if (strcmp(text, "forwards") == 0)
        return AX_FORWARDS;
    if (strcmp(text, "backwards") == 0)
        return AX_BACKWARDS;
    ax_fault("AXIL_EMULATOR_ORDER is \"%s\"; expected forwards, backwards or shuffled", text);
}

void ax_read_settings(void)
{
    ax_settings = (ax_emulator_settings){
        .order = read_order(),
        .seed = read_number("AXIL_EMULATOR_SEED", 1, INT64_MAX),
        .memory_bytes = read_number("AXIL_EMULATOR_MEMORY_BYTES", INT64_C(4) << 30, INT64_MAX),
        .shared_bytes = read_number("AXIL_EMULATOR_SHARED_BYTES", 227 << 10, 1 << 30),
        .n_devices = read_number("AXIL_EMULATOR_DEVICES", 1, AX_MAX_DEVICES),
        .architecture = read_number("AXIL_EMULATOR_ARCHITECTURE", 90, 9999),
        .failing_call = read_number("AXIL_EMULATOR_FAIL_CALL", 0, INT64_MAX),
    };
    const char *log_path = getenv("AXIL_EMULATOR_LOG");
    if (log_path)
        (void)snprintf(ax_settings.log_path, sizeof ax_settings.log_path, "%s", log_path);
}
