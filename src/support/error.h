/* Errors and warnings: messages for people, which the library hands back and never prints. */
#ifndef AX_SUPPORT_ERROR_H
#define AX_SUPPORT_ERROR_H

#include "axil/axil.h"

#define AX_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Stores a message in *err, unless err is NULL. Does not read the old *err. */
AX_PRINTF(2, 3) void ax_set_error(axil_error **err, const char *format, ...);

/* Puts context in front of the message that a failed call left in *err. */
AX_PRINTF(2, 3) void ax_prefix_error(axil_error **err, const char *format, ...);

/* Macros, so that static analysis sees which status comes back. */
#define ax_fail(err, status, ...) (ax_set_error(err, __VA_ARGS__), (axil_status)(status))
#define ax_out_of_memory(err) ax_fail(err, AXIL_E_MEMORY, "out of memory")

/* Returns from the calling function unless the call succeeds. */
#define AX_TRY(call)                                                                               \
    do {                                                                                           \
        axil_status tried_ = (call);                                                               \
        if (tried_ != AXIL_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

/* Zero-initialised, this is an empty list. */
typedef struct ax_warnings {
    char **messages;
    int64_t count, capacity;
} ax_warnings;

/* Adds a message, unless it is among the latest. Fails only for lack of memory. */
AX_PRINTF(3, 4) axil_status ax_warn(ax_warnings *list, axil_error **err, const char *format, ...);
void ax_warnings_release(ax_warnings *list);

#endif
