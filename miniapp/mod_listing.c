#include "mod_listing.h"

#include <stdio.h>
#include <string.h>

#include "console.h"

enum { TITLE_COLUMNS = 18, LINE_COLUMNS = 100, ITEM_BYTES = 512 };

typedef void (*item_formatter)(json_object *item, char text[ITEM_BYTES]);

static void append(char text[ITEM_BYTES], const char *before, const char *word, const char *after)
{
    size_t length = strlen(text);
    (void)snprintf(text + length, ITEM_BYTES - length, "%s%s%s", before, word, after);
}

static void format_name(json_object *name, char text[ITEM_BYTES])
{
    append(text, "", json_object_get_string(name), "");
}

static void format_quantity(json_object *quantity, char text[ITEM_BYTES])
{
    append(text, "", ax_json_text(quantity, "name"), "");
    if (ax_json_member(quantity, "default"))
        append(text, " = ", ax_json_text(quantity, "default"), "");
    if (*ax_json_text(quantity, "unit"))
        append(text, " (", ax_json_text(quantity, "unit"), ")");
}

static void append_names(char text[ITEM_BYTES], const char *verb, json_object *names)
{
    for (size_t i = 0; i < ax_json_length(names); i++)
        append(text, i == 0 ? verb : " ",
               json_object_get_string(json_object_array_get_idx(names, i)), "");
}

static void format_ion(json_object *ion, char text[ITEM_BYTES])
{
    append(text, "", ax_json_text(ion, "name"), " (valence ");
    append(text, "", ax_json_member(ion, "valence") ? ax_json_text(ion, "valence") : "not given",
           "");
    append_names(text, "; reads ", ax_json_member(ion, "reads"));
    append_names(text, "; writes ", ax_json_member(ion, "writes"));
    append(text, "", ")", "");
}

static void print_items(const char *title, json_object *items, item_formatter format)
{
    size_t count = ax_json_length(items), column = 0;
    for (size_t i = 0; i < count; i++) {
        char text[ITEM_BYTES] = "";
        format(json_object_array_get_idx(items, i), text);
        append(text, "", i + 1 < count ? "," : "", "");
        if (i == 0 || column + 1 + strlen(text) > LINE_COLUMNS) {
            printf("%s  %-*s", i == 0 ? "" : "\n", TITLE_COLUMNS - 3, i == 0 ? title : "");
            column = TITLE_COLUMNS - 1;
        }
        printf(" %s", text);
        column += 1 + strlen(text);
    }
    if (count > 0)
        printf("\n");
}

static const char *kind_in_words(const char *kind)
{
    static const char *const kinds[][2] = {
        {"density", "a density mechanism"},
        {"point_process", "a point process"},
        {"artificial_cell", "an artificial cell"},
        {"given_train", "a spike train, for which a population's \"spikes\" stand"},
        {"nothing", "with no mechanism to insert"},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(kinds[i][0], kind) == 0)
            return kinds[i][1];
    return kind;
}

void ax_print_mechanism(json_object *mechanism)
{
    bool receives = json_object_get_boolean(ax_json_member(mechanism, "receives_events"));
    bool emits = json_object_get_boolean(ax_json_member(mechanism, "emits_spikes"));
    printf("%s: %s, %s%s", ax_json_text(mechanism, "path"), ax_json_text(mechanism, "name"),
           kind_in_words(ax_json_text(mechanism, "kind")), receives ? " that receives events" : "");
    if (emits)
        printf(" %s emits spikes", receives ? "and" : "that");
    printf("\n");
    print_items("Parameters", ax_json_member(mechanism, "parameters"), format_quantity);
    print_items("Globals", ax_json_member(mechanism, "globals"), format_quantity);
    print_items("States", ax_json_member(mechanism, "states"), format_quantity);
    print_items("Variables", ax_json_member(mechanism, "variables"), format_quantity);
    print_items("Ions", ax_json_member(mechanism, "ions"), format_ion);
    print_items("Pointers", ax_json_member(mechanism, "pointers"), format_name);
    print_items("Function tables", ax_json_member(mechanism, "function_tables"), format_name);
    (void)fflush(stdout);
    json_object *warnings = ax_json_member(mechanism, "warnings");
    for (size_t i = 0; i < ax_json_length(warnings); i++)
        ax_complain("warning: %s", json_object_get_string(json_object_array_get_idx(warnings, i)));
    printf("\n");
}
