#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "console.h"

static int dispatch(const ax_arguments *arguments)
{
    switch (arguments->command) {
    case AX_RUN:
        return ax_run(arguments);
    case AX_PLOT:
        return ax_plot(arguments);
    case AX_INSPECT:
        return ax_inspect(arguments);
    case AX_MOD:
        return ax_mod(arguments);
    case AX_BENCH:
        return ax_bench(arguments);
    case AX_DEVICES:
        return ax_devices(arguments);
    }
    return AX_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    ax_arguments arguments;
    int status = ax_parse_arguments(argc, argv, &arguments);
    if (status == AX_EXIT_OK && !arguments.answered)
        status = dispatch(&arguments);
    ax_release_arguments(&arguments);
    if (status == AX_EXIT_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        ax_complain("cannot write to standard output: %s", strerror(errno));
        return AX_EXIT_FAILED;
    }
    return status;
}
