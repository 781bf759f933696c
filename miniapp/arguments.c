#include "arguments.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "json_access.h"

typedef struct command_spec {
    ax_command command;
    const char *name, *operand, *synopsis, *help;
} command_spec;

static const command_spec commands[] = {
    {AX_RUN, "run", "model file", "run MODEL --out DIR",
     "Simulate a model, and write its spikes, traces and report"},
    {AX_PLOT, "plot", "folder of results", "plot DIR",
     "Draw a finished run's traces and spikes, with the Python package"},
    {AX_CONVERGE, "converge", "model file", "converge MODEL",
     "Say how far results move with half the step and finer segments"},
    {AX_INSPECT, "inspect", "model, SWC or ASC file", "inspect FILE",
     "Check and describe a model, or an SWC or ASC morphology"},
    {AX_EXPORT, "export", "model file", "export MODEL --out DIR",
     "Write a model's connections, spike trains and positions as tables"},
    {AX_MOD, "mod", ".mod file or a folder", "mod PATH...",
     "Compile .mod files, and list their parameters and states"},
    {AX_BENCH, "bench", NULL, "bench", "Generate a network, and measure its time and memory"},
    {AX_DEVICES, "devices", NULL, "devices", "List the CPU and the GPUs that Axil can use"},
    {0},
};

typedef enum { SWITCH, TEXT, WORDS, FORMAT, WHOLE, POSITIVE, NOT_NEGATIVE } value_kind;

typedef struct flag_spec {
    const char *name, *placeholder;
    unsigned commands;
    value_kind kind;
    size_t offset; /* With that of `run`, the flag replaces the run setting of its name. */
    const char *help;
    int64_t least; /* Of a whole number. */
} flag_spec;

#define FIELD(name) offsetof(ax_arguments, name)
enum {
    SIMULATING = AX_RUN | AX_BENCH,
    LOADING = SIMULATING | AX_INSPECT | AX_EXPORT | AX_CONVERGE
};

static const flag_spec flags[] = {
    {"--out", "DIR", AX_RUN, TEXT, FIELD(out), "folder for the results, made if missing", 0},
    {"--out", "DIR", AX_EXPORT, TEXT, FIELD(out), "folder for the tables, made if missing", 0},
    {"--format", "NAME", AX_RUN | AX_EXPORT, FORMAT, FIELD(format), "csv, or npy for NumPy (csv)",
     0},
    {"--out", "FILE", AX_PLOT, TEXT, FIELD(out),
     "the picture, such as a .png, .pdf or .svg (DIR/plot.png)", 0},
    {"--cells", "N", AX_BENCH, WHOLE, FIELD(network.cells), "cells in the network (256)", 1},
    {"--compartments", "N", AX_BENCH, WHOLE, FIELD(network.compartments),
     "compartments in each cell (128)", 1},
    {"--synapses", "N", AX_BENCH, WHOLE, FIELD(network.synapses),
     "synapses with random input on each cell (100)", 0},
    {"--rate", "HZ", AX_BENCH, NOT_NEGATIVE, FIELD(network.rate_Hz),
     "rate of each synapse's input (10)", 0},
    {"--delay", "MS", AX_BENCH, NOT_NEGATIVE, FIELD(network.delay_ms), "delay between cells (5)",
     0},
    {"--cell-types", "N", AX_BENCH, WHOLE, FIELD(network.cell_types),
     "most trees to make before repeating them (1024)", 1},
    {"--active", "", AX_BENCH, SWITCH, FIELD(network.active), "put hh in the dendrites too", 0},
    {"--seed", "N", AX_BENCH, WHOLE, FIELD(network.seed), "selects the trees and inputs (0)", 0},
    {"--tstop", "MS", AX_BENCH, NOT_NEGATIVE, FIELD(tstop_ms), "time to simulate (100)", 0},
    {"--dt", "MS", AX_BENCH, POSITIVE, FIELD(dt_ms), "time step (0.025)", 0},
    {"--tstop", "MS", AX_RUN | AX_CONVERGE, NOT_NEGATIVE, FIELD(run),
     "time to simulate (the model's)", 0},
    {"--dt", "MS", AX_RUN | AX_CONVERGE, POSITIVE, FIELD(run), "time step (the model's)", 0},
    {"--subdivide", "N", AX_RUN | AX_INSPECT | AX_EXPORT | AX_CONVERGE, WHOLE, FIELD(run),
     "cut each segment into N, an odd number (the model's)", 1},
    {"--seed", "N", AX_RUN | AX_INSPECT | AX_EXPORT | AX_CONVERGE, WHOLE, FIELD(run),
     "selects wiring, positions and noise (the model's)", 0},
    {"--trial", "N", AX_RUN | AX_EXPORT | AX_CONVERGE, WHOLE, FIELD(run),
     "selects only the noise (the model's)", 0},
    {"--tstop", "MS", AX_EXPORT, NOT_NEGATIVE, FIELD(run), "where spike trains end (the model's)",
     0},
    {"--segments", "POPULATION", AX_EXPORT, WORDS, FIELD(segments),
     "also write where its cells' segments lie; may be repeated", 0},
    {"--checkpoint", "FILE", AX_RUN, TEXT, FIELD(checkpoint),
     "save the state at the end, and when a signal stops the run", 0},
    {"--checkpoint-seconds", "SECONDS", AX_RUN, POSITIVE, FIELD(checkpoint_seconds),
     "also save it at this interval of wall time", 0},
    {"--resume", "FILE", AX_RUN, TEXT, FIELD(resume),
     "go on from a checkpoint, and continue its results in DIR", 0},
    {"--unvaried", "", AX_RUN, SWITCH, FIELD(unvaried),
     "run the one model that an ensemble varies; its copies can resume from that", 0},
    {"--mechanisms", "PATH", LOADING, WORDS, FIELD(mechanisms),
     "one more .mod file or folder of them; may be repeated", 0},
    {"--threads", "N", LOADING | AX_MOD, WHOLE, FIELD(threads),
     "N threads; 0 is all cores, -N all but N (0)", -INT32_MAX},
    {"--backend", "NAME", SIMULATING | AX_CONVERGE, TEXT, FIELD(backend),
     "auto, multicore or gpu (auto)", 0},
    {"--group-size", "CELLS", SIMULATING, WHOLE, FIELD(group_size),
     "cells in a group; 0 lets Axil choose (0)", 0},
    {"--dry-run", "RANKS", SIMULATING, WHOLE, FIELD(dry_run_ranks),
     "time one rank of so many, with made-up spikes from the rest", 1},
    {"--quiet", "", AX_RUN | AX_EXPORT, SWITCH, FIELD(quiet), "print only warnings and errors", 0},
    {"--sections", "", AX_INSPECT, SWITCH, FIELD(sections), "list every section", 0},
    {"--json", "", AX_INSPECT | AX_MOD | AX_BENCH | AX_DEVICES | AX_CONVERGE, SWITCH, FIELD(json),
     "print JSON", 0},
    {"--print-model", "", AX_BENCH, SWITCH, FIELD(print_model),
     "print the network as a model file, and do not run it", 0},
    {0},
};

static const ax_arguments defaults = {
    .tstop_ms = NAN,
    .network = {.cells = 256,
                .cell_types = 1024,
                .compartments = 128,
                .synapses = 100,
                .rate_Hz = 10,
                .delay_ms = 5},
};

static void print_overview(FILE *stream)
{
    (void)fputs("Axil simulates networks of multi-compartment neurons.\n\nUsage:\n", stream);
    for (const command_spec *command = commands; command->name; command++)
        (void)fprintf(stream, "  axil %-23s %s\n", command->synopsis, command->help);
    (void)fprintf(stream, "  axil %-23s %s\n", "COMMAND --help", "List a command's options");
    (void)fprintf(stream, "  axil %-23s %s\n", "--version", "Print the version");
}

static void print_command_help(const command_spec *command)
{
    printf("Usage: axil %s [OPTION]...\n%s.\n\nOptions, with defaults in brackets:\n",
           command->synopsis, command->help);
    for (const flag_spec *flag = flags; flag->name; flag++)
        if (flag->commands & command->command)
            printf("  %s %-*s %s\n", flag->name, 25 - (int)strlen(flag->name), flag->placeholder,
                   flag->help);
    if (command->command & SIMULATING)
        printf("\nWith MPI, 'mpirun -n 4 axil %s ...' shares the cells among four processes.",
               command->name);
    printf("\nThe exit status is 0, 2 for bad input or usage, and 1 for a failure.\n");
}

/* How far a typed word is from a known one: the letters of either outside their longest common
 * subsequence. Unlike an edit distance, this keeps "--group" near to "--group-size". */
static double dissimilarity(const char *typed, size_t n_typed, const char *known)
{
    enum { LONGEST_KNOWN = 31 };
    size_t n_known = strnlen(known, LONGEST_KNOWN), common[LONGEST_KNOWN + 1] = {0};
    for (size_t i = 0; i < n_typed; i++) {
        size_t diagonal = 0;
        for (size_t j = 1; j <= n_known; j++) {
            size_t above = common[j];
            if (tolower((unsigned char)typed[i]) == known[j - 1])
                common[j] = diagonal + 1;
            else if (common[j - 1] > above)
                common[j] = common[j - 1];
            diagonal = above;
        }
    }
    return 1 - 2 * (double)common[n_known] / (double)(n_typed + n_known);
}

static const double most_dissimilar_hint = 0.41;

static int refuse_command(const char *word)
{
    for (const command_spec *command = commands; command->name; command++)
        if (dissimilarity(word, strlen(word), command->name) < most_dissimilar_hint)
            return ax_refuse("unknown command '%s'; did you mean '%s'?", word, command->name);
    return ax_refuse("unknown command '%s'; expected run, inspect, export, mod, plot, converge, "
                     "bench or devices "
                     "(see 'axil --help')",
                     word);
}

static bool is_named(const char *word, size_t length, const char *name)
{
    return strlen(name) == length && strncmp(word, name, length) == 0;
}

static int refuse_flag(const command_spec *command, const char *word, size_t length)
{
    size_t dashes = strspn(word, "-");
    const char *nearest = NULL;
    double least = most_dissimilar_hint;
    for (const flag_spec *flag = flags; flag->name; flag++) {
        double distance = dissimilarity(word + dashes, length - dashes, flag->name + 2);
        if ((flag->commands & command->command) && distance < least) {
            nearest = flag->name;
            least = distance;
        }
    }
    if (nearest)
        return ax_refuse("%s has no option %.*s; did you mean %s?", command->name, (int)length,
                         word, nearest);
    return ax_refuse("%s has no option %.*s; see 'axil %s --help'", command->name, (int)length,
                     word, command->name);
}

static int read_whole(const flag_spec *flag, const char *text, int64_t most, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (*end || errno || *value < flag->least || *value > most)
        return ax_refuse("%s is '%s'; expected a whole number from %lld to %lld", flag->name, text,
                         (long long)flag->least, (long long)most);
    return AX_EXIT_OK;
}

static int read_real(const flag_spec *flag, const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    bool positive = flag->kind == POSITIVE;
    if (*end || !isfinite(*value) || *value < 0 || (positive && *value == 0))
        return ax_refuse("%s is '%s'; expected a number %s, such as 0.5", flag->name, text,
                         positive ? "above 0" : "of 0 or more");
    return AX_EXIT_OK;
}

static int read_setting(const flag_spec *flag, const char *text, json_object **run)
{
    int64_t whole = 0;
    double real = 0;
    bool is_whole = flag->kind == WHOLE;
    int status =
        is_whole ? read_whole(flag, text, INT64_MAX, &whole) : read_real(flag, text, &real);
    if (status != AX_EXIT_OK)
        return status;
    *run = *run ? *run : json_object_new_object();
    bool is_set =
        *run && ax_json_set(*run, flag->name + strlen("--"),
                            is_whole ? json_object_new_int64(whole) : json_object_new_double(real));
    /* Formatted here, where a lack of memory can be reported. The object keeps the text. */
    return is_set && ax_json_format(*run) ? AX_EXIT_OK : ax_no_memory();
}

static int read_format(const flag_spec *flag, const char *text, ax_format *format)
{
    *format = ax_find_format(text);
    if (*format == AX_N_FORMATS)
        return ax_refuse("%s is '%s'; expected csv or npy", flag->name, text);
    return AX_EXIT_OK;
}

static int append_word(ax_word_list *list, const char *word)
{
    const char **words = reallocarray(list->words, (size_t)list->count + 1, sizeof *words);
    if (!words)
        return ax_no_memory();
    words[list->count++] = word;
    list->words = words;
    return AX_EXIT_OK;
}

static int store_value(const flag_spec *flag, const char *text, ax_arguments *arguments)
{
    void *field = (char *)arguments + flag->offset;
    if (flag->kind == SWITCH) {
        *(bool *)field = true;
        return text ? ax_refuse("%s takes no value", flag->name) : AX_EXIT_OK;
    }
    if (!text || !*text)
        return ax_refuse("%s needs a value: %s %s", flag->name, flag->name, flag->placeholder);
    if (flag->kind == WORDS)
        return append_word(field, text);
    if (flag->kind == FORMAT)
        return read_format(flag, text, field);
    if (flag->offset == FIELD(run))
        return read_setting(flag, text, field);
    if (flag->kind == TEXT) {
        *(const char **)field = text;
        return AX_EXIT_OK;
    }
    return flag->kind == WHOLE ? read_whole(flag, text, INT32_MAX, field)
                               : read_real(flag, text, field);
}

/* Reads the flag at **words, and moves *words on to its value if that is a word of its own. */
static int read_flag(const command_spec *command, char ***words, ax_arguments *arguments)
{
    const char *word = (*words)[0], *next = (*words)[1];
    size_t length = strcspn(word, "=");
    const flag_spec *flag = flags;
    while (flag->name &&
           !((flag->commands & command->command) && is_named(word, length, flag->name)))
        flag++;
    if (!flag->name)
        return refuse_flag(command, word, length);
    if (word[length] == '=')
        return store_value(flag, word + length + 1, arguments);
    if (flag->kind == SWITCH || !next || strncmp(next, "--", 2) == 0)
        return store_value(flag, NULL, arguments);
    ++*words;
    return store_value(flag, next, arguments);
}

static int read_operand(const command_spec *command, const char *word, ax_arguments *arguments)
{
    if (command->command == AX_MOD)
        return append_word(&arguments->mechanisms, word);
    if (!command->operand || arguments->input)
        return ax_refuse("unexpected argument '%s'; usage: axil %s [OPTION]...", word,
                         command->synopsis);
    arguments->input = word;
    return AX_EXIT_OK;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int check_combination(const command_spec *command, const ax_arguments *arguments)
{
    if ((command->command & (AX_RUN | AX_EXPORT)) && !arguments->out)
        return ax_refuse("%s needs --out DIR, the folder for the results", command->name);
    if (arguments->checkpoint_seconds > 0 && !arguments->checkpoint)
        return ax_refuse("--checkpoint-seconds needs --checkpoint FILE, where the state is saved");
    if (arguments->dry_run_ranks > 0 && (arguments->checkpoint || arguments->resume))
        return ax_refuse("--dry-run simulates only a part of the model, so it cannot go with %s",
                         arguments->resume ? "--resume" : "--checkpoint");
    return AX_EXIT_OK;
}

static int read_command(const command_spec *command, char **words, ax_arguments *arguments)
{
    arguments->command = command->command;
    for (bool flags_ended = false; *words; words++) {
        int status = AX_EXIT_OK;
        if (flags_ended || **words != '-') {
            status = read_operand(command, *words, arguments);
        } else if (strcmp(*words, "--") == 0) {
            flags_ended = true;
        } else if (asks_for_help(*words)) {
            print_command_help(command);
            arguments->answered = true;
            return AX_EXIT_OK;
        } else {
            status = read_flag(command, &words, arguments);
        }
        if (status != AX_EXIT_OK)
            return status;
    }
    bool has_operand =
        command->command == AX_MOD ? arguments->mechanisms.count > 0 : arguments->input != NULL;
    if (command->operand && !has_operand)
        return ax_refuse("%s needs a %s: axil %s", command->name, command->operand,
                         command->synopsis);
    return check_combination(command, arguments);
}

static const command_spec *find_command(const char *name)
{
    for (const command_spec *command = commands; command->name; command++)
        if (strcmp(name, command->name) == 0)
            return command;
    return NULL;
}

int ax_parse_arguments(int argc, char **argv, ax_arguments *arguments)
{
    *arguments = defaults;
    if (argc < 2) {
        if (!ax_is_muted())
            print_overview(stderr);
        return AX_EXIT_USAGE;
    }
    const command_spec *command = find_command(argv[1]);
    if (command)
        return read_command(command, argv + 2, arguments);

    arguments->answered = true;
    if (strcmp(argv[1], "--version") == 0) {
        printf("axil %s\n", axil_version());
        return AX_EXIT_OK;
    }
    if (!asks_for_help(argv[1]) && strcmp(argv[1], "help") != 0)
        return refuse_command(argv[1]);
    command = argc > 2 ? find_command(argv[2]) : NULL;
    if (command)
        print_command_help(command);
    else
        print_overview(stdout);
    return AX_EXIT_OK;
}

void ax_release_arguments(ax_arguments *arguments)
{
    free(arguments->mechanisms.words);
    free(arguments->segments.words);
    json_object_put(arguments->run);
}

axil_model_options ax_model_options(const ax_arguments *arguments)
{
    return (axil_model_options){.size = sizeof(axil_model_options),
                                .threads = arguments->threads,
                                .unvaried = arguments->unvaried || arguments->command == AX_EXPORT,
                                .run = arguments->run ? ax_json_format(arguments->run) : NULL,
                                .mechanisms = arguments->mechanisms.words,
                                .n_mechanisms = arguments->mechanisms.count};
}
