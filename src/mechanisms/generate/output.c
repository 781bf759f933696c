#include "mechanisms/generate/output.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

axil_status ax_open_output(const char *path, FILE **out, axil_error **err)
{
    *out = fopen(path, "w");
    if (!*out)
        return ax_fail(err, AXIL_E_INPUT, "%s: cannot write: %s", path, strerror(errno));
    return AXIL_OK;
}

axil_status ax_close_output(const char *path, FILE *out, axil_error **err)
{
    bool is_whole = !ferror(out);
    if (fclose(out) == 0 && is_whole)
        return AXIL_OK;
    ax_set_error(err, "%s: cannot write: %s", path, strerror(errno));
    (void)remove(path);
    return AXIL_E_INPUT;
}

void ax_write_literal(FILE *out, const char *text, size_t length)
{
    (void)fputs("    \"", out);
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c == '\n')
            (void)fputs(i + 1 < length ? "\\n\"\n    \"" : "\\n", out);
        else if (c == '"' || c == '\\' || c == '?') /* Two question marks may start a trigraph. */
            (void)fprintf(out, "\\%c", c);
        else if (c < ' ' || c > '~')
            (void)fprintf(out, "\\%03o", c);
        else
            (void)fputc(c, out);
    }
    (void)fputc('"', out);
}

int ax_finish_tool(axil_status status, axil_error *error)
{
    if (status != AXIL_OK)
        (void)fprintf(stderr, "%s\n", axil_error_message(error));
    axil_error_destroy(error);
    return status == AXIL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
