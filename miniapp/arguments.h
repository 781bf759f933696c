/* The command line: one table of flags drives both parsing and --help. */
#ifndef AX_MINIAPP_ARGUMENTS_H
#define AX_MINIAPP_ARGUMENTS_H

#include <axil/axil.h>
#include <json.h>
#include <stdbool.h>

#include "table_file.h"

typedef enum {
    AX_RUN = 1,
    AX_INSPECT = 2,
    AX_BENCH = 4,
    AX_DEVICES = 8,
    AX_MOD = 16,
    AX_PLOT = 32,
    AX_EXPORT = 64,
    AX_CONVERGE = 128
} ax_command;

typedef struct ax_network_shape {
    int64_t cells, cell_types, compartments, synapses, seed;
    double rate_Hz, delay_ms;
    bool active;
} ax_network_shape;

/* Zero-initialised, this is an empty list. */
typedef struct ax_word_list {
    const char **words;
    int64_t count;
} ax_word_list;

typedef struct ax_arguments {
    ax_command command;
    bool answered; /* Help or the version was printed, and nothing is left to do. */
    const char *input, *out, *backend, *checkpoint, *resume;
    ax_format format;
    ax_word_list mechanisms; /* Of --mechanisms, or the operands of `mod`. */
    ax_word_list segments;   /* Names of populations. */
    int64_t threads, group_size;
    double tstop_ms;           /* Of `bench`. NaN: not given. */
    double dt_ms;              /* Of `bench`. Zero: not given. */
    double checkpoint_seconds; /* Zero: not given. */
    int64_t dry_run_ranks;     /* Likewise. */
    json_object *run;          /* The run settings that flags replace, or NULL. */
    bool unvaried, quiet, json, sections, print_model;
    ax_network_shape network;
} ax_arguments;

/* The caller releases the arguments, also after a failure. */
int ax_parse_arguments(int argc, char **argv, ax_arguments *arguments);
void ax_release_arguments(ax_arguments *arguments);

axil_model_options ax_model_options(const ax_arguments *arguments);

#endif
