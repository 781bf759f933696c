/* Loads models from text in which ' stands for ", to keep the tests readable. */
#ifndef AX_TESTS_MODEL_FIXTURE_H
#define AX_TESTS_MODEL_FIXTURE_H

#include <string.h>

#include "engine/model/model.h"
#include "mechanisms/mechanism.h"
#include "runner.h"

/* A model with these keys beside `format` and `run`. */
#define MODEL(keys) "{'format': 1, 'run': {'tstop': 1}, " keys "}"

/* Cell type `c`, given its keys, and population `p` with one such cell. */
#define ONE_CELL(keys) "'cells': {'c': {" keys "}}, 'populations': {'p': {'cell': 'c'}}"

#define SOMA "{'name': 'soma', 'length': 10, 'diameter': 10}"
#define DEND "{'name': 'dend', 'parent': 'soma(1)', 'length': 100, 'diameter': 2, 'segments': 4}"
#define BALL "'morphology': {'sections': [" SOMA "]}"
#define STICK "'morphology': {'sections': [" SOMA ", " DEND "]}"

/* Paths are relative to the scratch folder. */
axil_status try_load(const char *text, int64_t threads, axil_model **model, axil_error **err);
axil_model *load(const char *text);

/* Some warning holds this text; or, if it is NULL, there are none. */
void assert_warning(const axil_model *model, const char *part);

/* Writes cell.swc: a soma with an axon 30 um long, and a dendrite that forks in two. */
void write_swc(void);

const ax_instances *instances_of(const axil_model *model, const char *mechanism);

/* These are about the first cell type. */
int32_t count_instances(const axil_model *model, const ax_mechanism *mechanism);
const ax_node_field *field_of(const axil_model *model, const char *name);
void assert_node_is(const axil_model *model, int32_t node, const char *site);

/* For results of a few operations on exact inputs. */
#define assert_close(got, expected) ck_assert_double_eq_tol((got) / (expected), 1, 1e-12)

#endif
