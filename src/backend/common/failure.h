/* Says why a call on a back end failed. Both calls give false, for the caller to return. */
#ifndef AX_BACKEND_FAILURE_H
#define AX_BACKEND_FAILURE_H

#include "backend/backend.h"
#include "support/error.h"

AX_PRINTF(2, 3) bool ax_backend_fail(ax_backend_failure *failure, const char *format, ...);

static inline bool ax_backend_out_of_memory(ax_backend_failure *failure)
{
    *failure = (ax_backend_failure){.out_of_memory = true, .message = "out of memory"};
    return false;
}

#endif
