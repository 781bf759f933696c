/* The NMODL compiler: from a parsed file to a mechanism with its kernels' source. */
#ifndef AX_MECHANISMS_COMPILER_H
#define AX_MECHANISMS_COMPILER_H

#include "mechanisms/mechanism.h"
#include "mechanisms/syntax/syntax.h"

/* A parameter that is to follow waveforms. */
typedef struct ax_play {
    const char *parameter;
    bool has_noise;
} ax_play;

/* All that the kernels depend on, besides the file. Parameters, globals, the temperature and dt
 * are data, so changing them compiles nothing. */
typedef struct ax_compile_options {
    bool use_tables, crank_nicolson, exact_timing, single_precision;
    bool is_builtin; /* Parameters' declared limits are then binding. */
    int32_t n_plays;
    const ax_play *plays;
} ax_compile_options;

/* The mechanism lives in `kept`, and needs the syntax no longer. */
axil_status ax_compile_mechanism(ax_syntax *syntax, ax_compile_options options, ax_arena *kept,
                                 ax_mechanism *out, ax_warnings *warnings, axil_error **err);

#endif
