/* What the build's tools share: files of C that they write. */
#ifndef AX_GENERATE_OUTPUT_H
#define AX_GENERATE_OUTPUT_H

#include <stdio.h>

#include "support/error.h"

/* Writes between these two need no checks of their own. A file that is not whole is removed. */
axil_status ax_open_output(const char *path, FILE **out, axil_error **err);
axil_status ax_close_output(const char *path, FILE *out, axil_error **err);

/* The text as adjacent string literals, one to a line. */
void ax_write_literal(FILE *out, const char *text, size_t length);

/* Prints and frees the error, if there is one. Gives the exit status. */
int ax_finish_tool(axil_status status, axil_error *error);

#endif
