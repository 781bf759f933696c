#include "console.h"

#include <stdarg.h>
#include <stdio.h>

void ax_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("axil: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
}

int ax_exit_for(axil_status status, axil_error *error)
{
    if (status == AXIL_OK)
        return AX_EXIT_OK;
    ax_complain("%s", axil_error_message(error));
    axil_error_destroy(error);
    return status == AXIL_E_INPUT ? AX_EXIT_USAGE : AX_EXIT_FAILED;
}

void ax_print_warnings(const axil_model *model)
{
    for (int64_t i = 0; i < axil_model_count(model, AXIL_WARNINGS); i++)
        ax_complain("warning: %s", axil_model_text(model, AXIL_WARNINGS, i));
}

const char *ax_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
