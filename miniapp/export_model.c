#include "export_model.h"

#include <errno.h>
#include <stdlib.h>

#include "console.h"
#include "paths.h"

static bool name_file(json_object *entry, const char *key, const char *file)
{
    json_object *value = json_object_new_object();
    return ax_json_set(entry, key, value) && ax_json_set_text(value, "file", file);
}

bool ax_use_edge_table(json_object *projection, const char *file)
{
    json_object_object_del(projection, "site");
    json_object_object_del(projection, "weight");
    json_object_object_del(projection, "delay");
    return name_file(projection, "rule", file);
}

bool ax_use_junction_table(json_object *junctions, const char *file)
{
    /* The user's own table may give each junction its sites, which the exported one lacks. */
    if (ax_json_member(ax_json_member(junctions, "rule"), "file"))
        return true;
    json_object_object_del(junctions, "conductance");
    return name_file(junctions, "rule", file);
}

bool ax_use_spike_table(json_object *population, const char *file)
{
    /* A list of trains implies their number, and a table does not. */
    json_object *trains = ax_json_member(population, "spikes");
    if (json_object_is_type(trains, json_type_array) &&
        !ax_json_set(population, "count", json_object_new_int64((int64_t)ax_json_length(trains))))
        return false;
    json_object_object_del(population, "poisson");
    json_object_object_del(population, "regular");
    return name_file(population, "spikes", file);
}

bool ax_use_position_table(json_object *population, const char *file)
{
    return name_file(population, "positions", file);
}

/* Changes a string that is a path relative to `folder` into an absolute one. */
static int anchor_path(json_object *string, const char *folder)
{
    if (!json_object_is_type(string, json_type_string) || *json_object_get_string(string) == '/')
        return AX_EXIT_OK;
    ax_path anchor;
    if (!realpath(folder, anchor.text))
        return ax_refuse_path(folder, "find this folder", errno);
    ax_path path = ax_join_path(anchor.text, json_object_get_string(string));
    if (!*path.text)
        return ax_refuse_path(json_object_get_string(string), "name this file", ENAMETOOLONG);
    return json_object_set_string(string, path.text) ? AX_EXIT_OK : ax_no_memory();
}

typedef int (*anchor_fn)(json_object *entry, const char *folder);

/* Each element of a list, or member of an object. */
static int anchor_each(json_object *entries, anchor_fn anchor, const char *folder)
{
    int status = AX_EXIT_OK;
    for (size_t i = 0; i < ax_json_length(entries) && status == AX_EXIT_OK; i++)
        status = anchor(json_object_array_get_idx(entries, i), folder);
    if (!json_object_is_type(entries, json_type_object))
        return status;
    json_object_iter member;
    json_object_object_foreachC(entries, member)
    {
        if (status == AX_EXIT_OK)
            status = anchor(member.val, folder);
    }
    return status;
}

static int anchor_file(json_object *owner, const char *folder)
{
    return anchor_path(ax_json_member(owner, "file"), folder);
}

static int anchor_waveform(json_object *owner, const char *folder)
{
    json_object *play = ax_json_member(owner, "play");
    return ax_json_length(play) > 0 ? anchor_each(play, anchor_file, folder)
                                    : anchor_file(play, folder);
}

static int anchor_parameters(json_object *parameters, const char *folder)
{
    return anchor_each(parameters, anchor_waveform, folder);
}

static int anchor_painted(json_object *entry, const char *folder)
{
    return anchor_each(ax_json_member(entry, "insert"), anchor_parameters, folder);
}

static int anchor_placed(json_object *entry, const char *folder)
{
    return anchor_parameters(ax_json_member(entry, "set"), folder);
}

static int anchor_cell(json_object *cell, const char *folder)
{
    int status = anchor_file(ax_json_member(cell, "morphology"), folder);
    if (status == AX_EXIT_OK)
        status = anchor_each(ax_json_member(cell, "paint"), anchor_painted, folder);
    if (status == AX_EXIT_OK)
        status = anchor_each(ax_json_member(cell, "place"), anchor_placed, folder);
    return status == AX_EXIT_OK ? anchor_parameters(ax_json_member(cell, "point"), folder) : status;
}

/* That of a drive or of junctions, for which no exported table stands in. */
static int anchor_table(json_object *entry, const char *folder)
{
    json_object *rule = ax_json_member(entry, "rule"), *spikes = ax_json_member(entry, "spikes");
    if (json_object_is_type(spikes, json_type_string))
        return anchor_path(spikes, folder);
    return anchor_file(rule ? rule : spikes, folder);
}

static int anchor_stimulus(json_object *stimulus, const char *folder)
{
    int status = anchor_file(ax_json_member(stimulus, "transfer"), folder);
    return status == AX_EXIT_OK ? anchor_waveform(stimulus, folder) : status;
}

static int anchor_monitor(json_object *monitor, const char *folder)
{
    return anchor_file(ax_json_member(monitor, "weights"), folder);
}

static const struct {
    const char *key;
    anchor_fn anchor;
} parts[] = {{"cells", anchor_cell},
             {"drives", anchor_table},
             {"junctions", anchor_table},
             {"stimuli", anchor_stimulus},
             {"monitors", anchor_monitor}};

static int anchor_mechanisms(json_object *source, const ax_word_list *more, const char *folder)
{
    if (more->count > 0 && !ax_json_member(source, "mechanisms") &&
        !ax_json_set(source, "mechanisms", json_object_new_array()))
        return ax_no_memory();
    json_object *paths = ax_json_member(source, "mechanisms");
    size_t n_own = ax_json_length(paths);
    for (int64_t i = 0; i < more->count; i++)
        if (!ax_json_append(paths, json_object_new_string(more->words[i])))
            return ax_no_memory();
    int status = AX_EXIT_OK;
    for (size_t i = 0; i < ax_json_length(paths) && status == AX_EXIT_OK; i++)
        status = anchor_path(json_object_array_get_idx(paths, i), i < n_own ? folder : ".");
    return status;
}

static bool override_run(json_object *run, const ax_arguments *arguments)
{
    if (!arguments->run)
        return true;
    json_object_iter setting;
    json_object_object_foreachC(arguments->run, setting)
    {
        if (!ax_json_set(run, setting.key, json_object_get(setting.val)))
            return false;
    }
    return true;
}

int ax_detach_model(json_object *source, const ax_arguments *arguments)
{
    if (!override_run(ax_json_member(source, "run"), arguments))
        return ax_no_memory();
    if (ax_json_member(source, "ensemble"))
        ax_complain("warning: the tables are those of the unvaried model, and exported.json has no "
                    "ensemble");
    json_object_object_del(source, "ensemble");
    ax_path folder = ax_folder_of(arguments->input);
    int status = AX_EXIT_OK;
    for (size_t i = 0; i < sizeof parts / sizeof *parts && status == AX_EXIT_OK; i++)
        status = anchor_each(ax_json_member(source, parts[i].key), parts[i].anchor, folder.text);
    return status == AX_EXIT_OK ? anchor_mechanisms(source, &arguments->mechanisms, folder.text)
                                : status;
}
