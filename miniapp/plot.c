/* axil plot: the Python package draws, so this process becomes `python3 -m axil plot`. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "console.h"

/* Unlike -m, this imports nothing from the working directory, and can say what is missing. */
static const char start_package[] =
    "import sys\n"
    "sys.path = [folder for folder in sys.path if folder]\n"
    "import importlib.util, runpy\n"
    "package = importlib.util.find_spec('axil')\n"
    "if not package or not package.origin:\n"
    "    sys.exit(\"axil: plot needs Axil's Python package, which %s lacks; run \"\n"
    "             \"pip install '.[plot]' in Axil's source folder, or set AXIL_PYTHON to a \"\n"
    "             \"Python that has it\" % sys.executable)\n"
    "runpy.run_module('axil', run_name='__main__')\n";

int ax_plot(const ax_arguments *arguments)
{
    const char *python = getenv("AXIL_PYTHON");
    if (!python || !*python)
        python = "python3";
    char *out = NULL;
    if (arguments->out && asprintf(&out, "--out=%s", arguments->out) < 0)
        return ax_no_memory();

    const char *words[8] = {python, "-c", start_package, "plot"};
    int count = 4;
    if (out)
        words[count++] = out;
    words[count++] = "--";
    words[count] = arguments->input;
    execvp(python, (char *const *)words);

    ax_complain("plot needs Python with Axil's package, but cannot start %s: %s; AXIL_PYTHON names "
                "another Python",
                python, strerror(errno));
    free(out);
    return AX_EXIT_FAILED;
}
