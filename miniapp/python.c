/* axil plot and axil converge: the Python package does these, so this process becomes
 * `python3 -m axil`, with the options that it has already checked. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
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
    "    sys.exit(\"axil: %s needs Axil's Python package, which %s lacks; run \"\n"
    "             \"pip install '.[plot]' in Axil's source folder, or set AXIL_PYTHON to a \"\n"
    "             \"Python that has it\" % (sys.argv[1], sys.executable))\n"
    "runpy.run_module('axil', run_name='__main__')\n";

typedef struct word_list {
    char **words; /* Ends with NULL. */
    size_t count;
    bool lacks_memory;
} word_list;

__attribute__((format(printf, 2, 3))) static void add_word(word_list *list, const char *format, ...)
{
    char **words = reallocarray(list->words, list->count + 2, sizeof *words);
    if (!words) {
        list->lacks_memory = true;
        return;
    }
    list->words = words;
    va_list values;
    va_start(values, format);
    if (vasprintf(&words[list->count], format, values) < 0)
        list->lacks_memory = true;
    else
        list->count++;
    va_end(values);
    words[list->count] = NULL;
}

static word_list begin_words(const char *command)
{
    const char *python = getenv("AXIL_PYTHON");
    word_list list = {0};
    add_word(&list, "%s", python && *python ? python : "python3");
    add_word(&list, "-c");
    add_word(&list, "%s", start_package);
    add_word(&list, "%s", command);
    return list;
}

static int become_python(word_list *list, const char *operand)
{
    enum { PYTHON = 0, COMMAND = 3 };
    add_word(list, "--");
    add_word(list, "%s", operand);
    if (!list->lacks_memory) {
        execvp(list->words[PYTHON], list->words);
        ax_complain("%s needs Python with Axil's package, but cannot start %s: %s; AXIL_PYTHON "
                    "names another Python",
                    list->words[COMMAND], list->words[PYTHON], strerror(errno));
    }
    for (size_t i = 0; i < list->count; i++)
        free(list->words[i]);
    free(list->words);
    return list->lacks_memory ? ax_no_memory() : AX_EXIT_FAILED;
}

int ax_plot(const ax_arguments *arguments)
{
    word_list list = begin_words("plot");
    if (arguments->out)
        add_word(&list, "--out=%s", arguments->out);
    return become_python(&list, arguments->input);
}

int ax_converge(const ax_arguments *arguments)
{
    word_list list = begin_words("converge");
    if (arguments->run) {
        json_object_iter setting;
        json_object_object_foreachC(arguments->run, setting)
        {
            add_word(&list, "--%s=%s", setting.key, json_object_get_string(setting.val));
        }
    }
    for (int64_t i = 0; i < arguments->mechanisms.count; i++)
        add_word(&list, "--mechanisms=%s", arguments->mechanisms.words[i]);
    add_word(&list, "--threads=%" PRId64, arguments->threads);
    if (arguments->backend)
        add_word(&list, "--backend=%s", arguments->backend);
    if (arguments->json)
        add_word(&list, "--json");
    return become_python(&list, arguments->input);
}
