/* The subcommands. Each returns the process's exit status. */
#ifndef AX_MINIAPP_COMMANDS_H
#define AX_MINIAPP_COMMANDS_H

#include "arguments.h"

/* Every rank takes part in these two. */
int ax_run(const ax_arguments *given, axil_ranks *ranks);
int ax_bench(const ax_arguments *arguments, axil_ranks *ranks);

int ax_export(const ax_arguments *arguments);
int ax_plot(const ax_arguments *arguments);
int ax_converge(const ax_arguments *arguments);
int ax_inspect(const ax_arguments *arguments);
int ax_mod(const ax_arguments *arguments);
int ax_devices(const ax_arguments *arguments);

/* True if the name ends in .swc or .asc, in either case. */
bool ax_is_morphology_file(const char *path);

/* True if it ends in .mod, likewise. */
bool ax_is_mod_file(const char *path);

#endif
