#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "console.h"

static int simulate(const ax_arguments *arguments, axil_ranks *ranks)
{
    return arguments->command == AX_RUN ? ax_run(arguments, ranks) : ax_bench(arguments, ranks);
}

static int simulate_dry(const ax_arguments *arguments)
{
    const axil_ranks_options options = {.size = sizeof options,
                                        .dry_run_ranks = arguments->dry_run_ranks};
    axil_ranks *ranks = NULL;
    axil_error *error = NULL;
    axil_status outcome = axil_ranks_create(&options, &ranks, &error);
    int status = outcome == AXIL_OK ? simulate(arguments, ranks) : ax_exit_for(outcome, error);
    axil_ranks_destroy(ranks);
    return status;
}

static int dispatch(const ax_arguments *arguments, axil_ranks *ranks)
{
    if (arguments->command == AX_RUN || arguments->command == AX_BENCH)
        return arguments->dry_run_ranks > 0 ? simulate_dry(arguments) : simulate(arguments, ranks);
    /* These replace the process, which a launcher would take for a rank that crashed. */
    if ((arguments->command & (AX_PLOT | AX_CONVERGE)) && axil_ranks_count(ranks) > 1)
        return ax_refuse("%s is one process; run it without mpirun",
                         arguments->command == AX_PLOT ? "plot" : "converge");
    if (axil_ranks_index(ranks) > 0)
        return AX_EXIT_OK;
    switch (arguments->command) {
    case AX_PLOT:
        return ax_plot(arguments);
    case AX_CONVERGE:
        return ax_converge(arguments);
    case AX_INSPECT:
        return ax_inspect(arguments);
    case AX_EXPORT:
        return ax_export(arguments);
    case AX_MOD:
        return ax_mod(arguments);
    default:
        return ax_devices(arguments);
    }
}

int main(int argc, char **argv)
{
    axil_ranks *ranks = NULL;
    axil_error *error = NULL;
    axil_status outcome = axil_ranks_create(NULL, &ranks, &error);
    if (outcome != AXIL_OK)
        return ax_exit_for(outcome, error);
    if (axil_ranks_index(ranks) > 0)
        ax_mute();

    ax_arguments arguments;
    int status = ax_agree(ranks, ax_parse_arguments(argc, argv, &arguments));
    if (status == AX_EXIT_OK && !arguments.answered)
        status = dispatch(&arguments, ranks);
    ax_release_arguments(&arguments);
    /* Before the ranks part: a launcher kills the rest as soon as one exits with a failure. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == AX_EXIT_OK) {
        ax_complain("cannot write to standard output: %s", strerror(errno));
        status = AX_EXIT_FAILED;
    }
    axil_ranks_destroy(ranks);
    return status;
}
