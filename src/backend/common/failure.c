#include "backend/common/failure.h"

#include <stdarg.h>
#include <stdio.h>

bool ax_backend_fail(ax_backend_failure *failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    return false;
}
