/* Each test works in an empty folder of its own, with its own cache. */
#ifndef AX_TESTS_CATALOGUE_FIXTURE_H
#define AX_TESTS_CATALOGUE_FIXTURE_H

#include <string.h>

#include "mechanisms/catalogue.h"
#include "runner.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What the latest load or refusal left. */
extern ax_catalogue catalogue;
extern ax_warnings warnings;

TCase *add_catalogue_case(Suite *suite, const char *name);

/* Makes the file's folders too. */
AX_PRINTF(2, 3) void save(const char *path, const char *format, ...);

/* A density mechanism that does nothing, with more statements for its NEURON block. */
void save_mechanism(const char *path, const char *name, const char *statements);

void load(const char *const *paths, const char *const *wanted);

/* The message of a load that must fail as bad input. */
const char *refusal(const char *const *paths, const char *const *wanted);

/* One that must be there. */
const ax_mechanism *found(const char *name);

#endif
