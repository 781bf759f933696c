#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "console.h"

static int simulate(const ax_arguments *arguments, axil_ranks *ranks)
{
    return arguments->command == AX_RUN ? ax_run(arguments, ranks) : ax_bench(arguments, ranks);
}

static int simulate_dry(const ax_arguments *arguments, const axil_ranks *launched)
{
    if (axil_ranks_count(launched) > 1)
        return ax_refuse("--dry-run plays one rank in one process, but %lld were started; run it "
                         "without mpirun",
                         (long long)axil_ranks_count(launched));
    const axil_ranks_options options = {.size = sizeof options,
                                        .dry_run_ranks = arguments->dry_run_ranks};
    axil_ranks *ranks = NULL;
    axil_error *error = NULL;
    axil_status outcome = axil_ranks_create(&options, &ranks, &error);
    int status = outcome == AXIL_OK ? simulate(arguments, ranks) : ax_exit_for(outcome, error);
    axil_ranks_destroy(ranks);
    return status;
}

static int work_alone(const ax_arguments *arguments)
{
    switch (arguments->command) {
    case AX_PLOT:
        return ax_plot(arguments);
    case AX_INSPECT:
        return ax_inspect(arguments);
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
    bool is_first = axil_ranks_index(ranks) == 0;
    if (!is_first)
        ax_mute();

    ax_arguments arguments;
    int status = ax_agree(ranks, ax_parse_arguments(argc, argv, &arguments));
    bool has_work = status == AX_EXIT_OK && !arguments.answered;
    bool is_shared = arguments.command == AX_RUN || arguments.command == AX_BENCH;
    if (has_work && is_shared)
        status = arguments.dry_run_ranks > 0 ? simulate_dry(&arguments, ranks)
                                             : simulate(&arguments, ranks);
    /* A launcher kills the other ranks as soon as one exits with a failure. */
    int output_error = fflush(stdout) == 0 ? 0 : errno;
    /* Before rank 0's own work, since `plot` never returns and the others need not wait. */
    axil_ranks_destroy(ranks);
    if (has_work && !is_shared && is_first)
        status = work_alone(&arguments);
    ax_release_arguments(&arguments);
    if (status == AX_EXIT_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        ax_complain("cannot write to standard output: %s",
                    strerror(output_error ? output_error : errno));
        return AX_EXIT_FAILED;
    }
    return status;
}
