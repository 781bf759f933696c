/* A syntax tree as one line of text, which tests can compare. */
#ifndef AX_TESTS_OUTLINE_H
#define AX_TESTS_OUTLINE_H

#include "mechanisms/syntax/syntax.h"

/* Each result is valid until the next call of any of these. */
const ax_syntax *parsed(const char *path, const char *text); /* Must succeed. */
const char *outline_of_file(const char *text);               /* Its blocks, or the message. */
const char *outline_of_path(const char *path, const char *text);
const char *outline_of_body(const char *opening, const char *statements);

/* `before`, `count` times `unit`, and `after`, valid until the next call of this. */
const char *repeated(const char *before, const char *unit, int count, const char *after);

#endif
