/* axil inspect: describes a model or a morphology without simulating it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "commands.h"
#include "console.h"
#include "json_access.h"

/* Generated models can have thousands of cell types. */
enum { MOST_LISTED = 12 };

bool ax_is_morphology_file(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".swc") == 0 || strcasecmp(ending, ".asc") == 0);
}

/* A model whose one cell type is the morphology, or NULL for lack of memory. */
static char *wrap_morphology(const char *path)
{
    json_object *file = json_object_new_string(path);
    const char *quoted = file ? ax_json_format(file) : NULL;
    char *text = NULL;
    if (quoted && asprintf(&text,
                           "{\"format\": 1, \"run\": {\"tstop\": 1}, \"populations\": {}, "
                           "\"cells\": {\"cell\": {\"morphology\": {\"file\": %s}}}}",
                           quoted) < 0)
        text = NULL;
    json_object_put(file);
    return text;
}

static const char *after_place(const char *message, const char *start)
{
    const char *end = strstr(message, ": ");
    return end && strncmp(message, start, strlen(start)) == 0 ? end + strlen(": ") : message;
}

/* The user wrote no model, so a message should not point into the one made here. */
static int refuse_morphology(const char *path, const char *message)
{
    static const char place[] = "cells.cell.morphology.file: ";
    const char *found = strstr(message, place);
    if (found)
        return ax_refuse("%s", found + strlen(place));
    message = after_place(message, "model text");
    return ax_refuse("%s: %s", path, after_place(message, "cells.cell"));
}

static int load_morphology(const char *path, const axil_model_options *options, axil_model **model)
{
    char *text = wrap_morphology(path);
    if (!text)
        return ax_no_memory();
    axil_error *error = NULL;
    axil_status outcome = axil_model_parse(text, NULL, options, model, &error);
    free(text);
    if (outcome != AXIL_E_INPUT)
        return ax_exit_for(outcome, error);
    int status = refuse_morphology(path, axil_error_message(error));
    axil_error_destroy(error);
    return status;
}

static int load(const ax_arguments *arguments, axil_model **model)
{
    const axil_model_options options = ax_model_options(arguments);
    if (ax_is_morphology_file(arguments->input))
        return load_morphology(arguments->input, &options, model);
    axil_error *error = NULL;
    axil_status outcome = axil_model_load(arguments->input, &options, model, &error);
    return ax_exit_for(outcome, error);
}

static void print_names(json_object *names)
{
    size_t count = ax_json_length(names);
    for (size_t i = 0; i < count && i < MOST_LISTED; i++)
        printf("%s%s", i ? ", " : "", json_object_get_string(json_object_array_get_idx(names, i)));
    if (count > MOST_LISTED)
        printf(" and %zu more", count - MOST_LISTED);
    printf("\n");
}

static void print_sections(json_object *sections)
{
    printf("  %-14s %-20s %12s %12s %12s\n", "section", "parent", "compartments", "length (um)",
           "area (um2)");
    for (size_t i = 0; i < ax_json_length(sections); i++) {
        json_object *section = json_object_array_get_idx(sections, i);
        printf("  %-14s %-20s %12lld %12.2f %12.2f\n", ax_json_text(section, "name"),
               ax_json_text(section, "parent"), ax_json_whole(section, "segments"),
               ax_json_real(section, "length_um"), ax_json_real(section, "area_um2"));
    }
}

/* Totals each run of sections that share a name, such as dend[0] to dend[40]. */
static void print_regions(json_object *sections)
{
    printf("  %-14s %8s %12s %12s %12s\n", "region", "sections", "compartments", "length (um)",
           "area (um2)");
    for (size_t first = 0, next = 0; first < ax_json_length(sections); first = next) {
        const char *region = ax_json_text(json_object_array_get_idx(sections, first), "name");
        size_t n_letters = strcspn(region, "[");
        long long segments = 0;
        double length_um = 0, area_um2 = 0;
        for (; next < ax_json_length(sections); next++) {
            json_object *section = json_object_array_get_idx(sections, next);
            const char *name = ax_json_text(section, "name");
            if (strcspn(name, "[") != n_letters || strncmp(name, region, n_letters) != 0)
                break;
            segments += ax_json_whole(section, "segments");
            length_um += ax_json_real(section, "length_um");
            area_um2 += ax_json_real(section, "area_um2");
        }
        printf("  %-14.*s %8zu %12lld %12.2f %12.2f\n", (int)n_letters, region, next - first,
               segments, length_um, area_um2);
    }
}

static void print_label(json_object *label)
{
    long long sites = ax_json_whole(label, "sites");
    printf("  Label %s: ", ax_json_text(label, "name"));
    if (ax_json_member(label, "mechanism"))
        printf("%s at %lld site%s\n", ax_json_text(label, "mechanism"), sites, ax_plural(sites));
    else
        printf("spike detector at %g mV\n", ax_json_real(label, "threshold"));
}

static void print_shape(const char *name, json_object *type, bool every_section)
{
    json_object *sections = ax_json_member(type, "sections");
    long long n_sections = (long long)ax_json_length(sections);
    long long compartments = ax_json_whole(type, "compartments");
    printf("%s: %lld section%s, %lld compartment%s, length %.2f um, area %.2f um2\n", name,
           n_sections, ax_plural(n_sections), compartments, ax_plural(compartments),
           ax_json_real(type, "length_um"), ax_json_real(type, "area_um2"));
    if (every_section)
        print_sections(sections);
    else
        print_regions(sections);
}

static void print_cell_type(const char *name, json_object *type, bool every_section)
{
    json_object *mechanisms = ax_json_member(type, "mechanisms");
    json_object *labels = ax_json_member(type, "labels");
    if (ax_json_member(type, "point"))
        printf("%s: point neuron (%s)\n", name, ax_json_text(type, "point"));
    else
        print_shape(name, type, every_section);
    if (ax_json_length(mechanisms) > 0) {
        printf("  Mechanisms: ");
        print_names(mechanisms);
    }
    for (size_t i = 0; i < ax_json_length(labels); i++)
        print_label(json_object_array_get_idx(labels, i));
}

static void print_cell_types(json_object *types, bool every_section)
{
    size_t count = ax_json_length(types), listed = 0;
    for (; listed < count && (every_section || listed < MOST_LISTED); listed++) {
        json_object *type = json_object_array_get_idx(types, listed);
        printf("\nCell type ");
        print_cell_type(ax_json_text(type, "name"), type, every_section);
    }
    if (listed < count)
        printf("\nThese are %zu of %zu cell types; --sections and --json list all.\n", listed,
               count);
}

/* Of a population or a drive. */
static void print_trains(json_object *owner, long long count)
{
    const char *kind = ax_json_text(owner, "generator");
    bool is_poisson = strcmp(kind, "poisson") == 0, is_regular = strcmp(kind, "regular") == 0;
    if (!is_poisson && !is_regular && strcmp(kind, "external") != 0)
        kind = "given";
    printf("%lld %s train%s", count, is_poisson ? "Poisson" : kind, ax_plural(count));
    if (is_poisson || is_regular)
        printf(" at %s%g Hz", is_poisson ? "up to " : "", ax_json_real(owner, "peak_rate_Hz"));
    if (ax_json_real(owner, "start_ms") > 0)
        printf(" from %g ms", ax_json_real(owner, "start_ms"));
    if (ax_json_member(owner, "stop_ms"))
        printf(" until %g ms", ax_json_real(owner, "stop_ms"));
}

static void print_population(json_object *population)
{
    json_object *types = ax_json_member(population, "cell_types");
    long long count = ax_json_whole(population, "count");
    long long spikes = ax_json_whole(population, "spikes");
    printf("  %s%s: ", ax_json_text(population, "name"),
           ax_json_flag(population, "positions") ? " (with positions)" : "");
    if (ax_json_length(types) > 0) {
        printf("%lld cell%s of ", count, ax_plural(count));
        print_names(types);
        return;
    }
    print_trains(population, count);
    if (!ax_json_member(population, "generator"))
        printf(" with %lld spike%s", spikes, ax_plural(spikes));
    printf("\n");
}

static void print_projection(json_object *projection)
{
    long long count = ax_json_whole(projection, "connections");
    printf("  %s -> %s.%s: %s%lld connection%s", ax_json_text(projection, "from"),
           ax_json_text(projection, "to"), ax_json_text(projection, "target"),
           ax_json_flag(projection, "estimated") ? "about " : "", count, ax_plural(count));
    if (count > 0)
        printf(", shortest delay %g ms", ax_json_real(projection, "min_delay_ms"));
    printf("\n");
}

static void print_drive(json_object *drive)
{
    printf("  %s.%s: ", ax_json_text(drive, "to"), ax_json_text(drive, "target"));
    print_trains(drive, ax_json_whole(drive, "sites"));
    printf(", weight %g\n", ax_json_real(drive, "weight"));
}

static void print_junctions(json_object *set)
{
    long long count = ax_json_whole(set, "count");
    printf("  %s <-> %s: %lld junction%s\n", ax_json_text(set, "from"), ax_json_text(set, "to"),
           count, ax_plural(count));
}

/* Of a stimulus or a monitor. */
static void print_cells(json_object *owner)
{
    long long count = ax_json_whole(owner, "cells");
    printf("%lld cell%s of ", count, ax_plural(count));
    print_names(ax_json_member(owner, "populations"));
}

static void print_stimulus(json_object *stimulus)
{
    printf("  %s: ", ax_json_text(stimulus, "source"));
    print_cells(stimulus);
}

static void print_monitor(json_object *monitor)
{
    long long count = ax_json_whole(monitor, "columns");
    printf("  %s: %lld column%s of %s", ax_json_text(monitor, "name"), count, ax_plural(count),
           ax_json_text(monitor, "variable"));
    if (ax_json_member(monitor, "unit"))
        printf(" (%s)", ax_json_text(monitor, "unit"));
    printf(", from ");
    print_cells(monitor);
}

static bool has_estimates(json_object *projections)
{
    for (size_t i = 0; i < ax_json_length(projections); i++)
        if (ax_json_flag(json_object_array_get_idx(projections, i), "estimated"))
            return true;
    return false;
}

static void print_list(const char *title, json_object *items, void (*print_item)(json_object *))
{
    if (ax_json_length(items) > 0)
        printf("\n%s\n", title);
    for (size_t i = 0; i < ax_json_length(items); i++)
        print_item(json_object_array_get_idx(items, i));
}

static void print_ensemble(json_object *ensemble)
{
    long long copies = ax_json_whole(ensemble, "copies");
    printf("\nEnsemble of %lld cop%s\n", copies, copies == 1 ? "y" : "ies");
    json_object *paths = ax_json_member(ensemble, "vary");
    for (size_t i = 0; i < ax_json_length(paths); i++)
        printf("  varies %s\n", json_object_get_string(json_object_array_get_idx(paths, i)));
    json_object *shared = ax_json_member(ensemble, "shared_projections");
    for (size_t i = 0; i < ax_json_length(shared); i++)
        printf("  shares what projection %d learns\n",
               json_object_get_int(json_object_array_get_idx(shared, i)));
}

static void print_model(const ax_arguments *arguments, json_object *model)
{
    json_object *run = ax_json_member(model, "run"), *traces = ax_json_member(model, "traces");
    long long cells = ax_json_whole(model, "cells");
    long long compartments = ax_json_whole(model, "compartments");
    long long connections = ax_json_whole(model, "connections");
    printf("%s: %lld cell%s, %lld compartment%s, %s%lld connection%s\n", arguments->input, cells,
           ax_plural(cells), compartments, ax_plural(compartments),
           has_estimates(ax_json_member(model, "projections")) ? "about " : "", connections,
           ax_plural(connections));
    printf("Runs for %g ms in steps of %g ms (%s%s%s), at %g C, from %g mV\n",
           ax_json_real(run, "tstop"), ax_json_real(run, "dt"), ax_json_text(run, "method"),
           strcmp(ax_json_text(run, "timing"), "exact") == 0 ? ", exact timing" : "",
           strcmp(ax_json_text(run, "precision"), "single") == 0 ? ", single precision" : "",
           ax_json_real(run, "celsius"), ax_json_real(run, "v_init"));
    print_cell_types(ax_json_member(model, "cell_types"), arguments->sections);
    print_list("Populations", ax_json_member(model, "populations"), print_population);
    print_list("Projections", ax_json_member(model, "projections"), print_projection);
    print_list("Drives", ax_json_member(model, "drives"), print_drive);
    print_list("Gap junctions", ax_json_member(model, "junctions"), print_junctions);
    print_list("Stimuli", ax_json_member(model, "stimuli"), print_stimulus);
    print_list("Monitors", ax_json_member(model, "monitors"), print_monitor);
    json_object *ensemble = ax_json_member(model, "ensemble");
    if (ensemble)
        print_ensemble(ensemble);
    if (ax_json_length(traces) > 0) {
        printf("\nRecords ");
        print_names(traces);
    }
}

static int print_description(const ax_arguments *arguments, const char *text)
{
    json_object *model = json_tokener_parse(text);
    if (!model)
        return ax_no_memory();
    int status = AX_EXIT_OK;
    if (arguments->json)
        status = ax_json_print(model);
    else if (ax_is_morphology_file(arguments->input))
        print_cell_type(arguments->input,
                        json_object_array_get_idx(ax_json_member(model, "cell_types"), 0),
                        arguments->sections);
    else
        print_model(arguments, model);
    json_object_put(model);
    return status;
}

int ax_inspect(const ax_arguments *arguments)
{
    if (ax_is_mod_file(arguments->input))
        return ax_refuse("%s is a mechanism; 'axil mod' describes it", arguments->input);
    axil_model *model = NULL;
    int status = load(arguments, &model);
    if (status != AX_EXIT_OK)
        return status;
    ax_print_warnings(model);
    char *text = NULL;
    axil_error *error = NULL;
    axil_status outcome = axil_model_inspect(model, &text, &error);
    status = ax_exit_for(outcome, error);
    if (status == AX_EXIT_OK)
        status = print_description(arguments, text);
    axil_text_destroy(text);
    axil_model_destroy(model);
    return status;
}
