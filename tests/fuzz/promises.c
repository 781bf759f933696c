#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

void require(bool holds, const char *promise, const axil_error *error)
{
    if (holds)
        return;
    (void)fprintf(stderr, "broken promise: %s\n%s\n", promise, axil_error_message(error));
    abort();
}

bool succeeded(axil_status status, axil_error *error, const char *part)
{
    const char *message = axil_error_message(error);
    require(status == (error ? AXIL_E_INPUT : AXIL_OK), "only bad input fails, with a message",
            error);
    require(!error || strstr(message, part), "a message names the file", error);
    for (const unsigned char *c = (const unsigned char *)message; *c; c++)
        require(*c == '\n' || *c == '\t' || (*c >= ' ' && *c != 127),
                "a message has no control codes", error);
    axil_error_destroy(error);
    return status == AXIL_OK;
}
