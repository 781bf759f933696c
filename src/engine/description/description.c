/* Reads the top level of a model file, its run settings and its recordings. */
#include "engine/description/description.h"

#include <math.h>
#include <string.h>

#include "engine/checkpoint/outline.h"
#include "engine/description/generators.h"
#include "engine/description/json_text.h"
#include "engine/description/parts.h"
#include "engine/ensemble/spec.h"
#include "engine/instruments/entries.h"
#include "engine/junctions/spec.h"

enum { MOST_SELF_EVENT_ROOM = 65536 };

static const double absolute_zero_celsius = -273.15;

static axil_status check_format(const ax_field *field)
{
    int64_t format = 0;
    if (!ax_is(field, json_type_int) && !ax_is(field, json_type_double))
        return ax_expected(field, "1");
    AX_TRY(ax_read_whole(field, 0, INT32_MAX, &format));
    return format == 1 ? AXIL_OK : ax_expected(field, "1, the only format that this version reads");
}

static axil_status read_mechanism_path(const ax_field *field, void *path)
{
    return ax_read_path(field, (const char **)path);
}

static axil_status read_method(const ax_field *field, bool *crank_nicolson)
{
    *crank_nicolson = ax_is_text(field, "crank-nicolson");
    if (field->is_given && !*crank_nicolson && !ax_is_text(field, "backward-euler"))
        return ax_expected(field, "\"backward-euler\" or \"crank-nicolson\"");
    return AXIL_OK;
}

static axil_status read_timing(const ax_field *field, bool *is_exact)
{
    *is_exact = ax_is_text(field, "exact");
    if (field->is_given && !*is_exact && !ax_is_text(field, "steps"))
        return ax_expected(field, "\"steps\" or \"exact\"");
    return AXIL_OK;
}

static axil_status read_precision(const ax_field *field, ax_run_settings *run)
{
    run->single_precision = ax_is_text(field, "single");
    if (field->is_given && !run->single_precision && !ax_is_text(field, "double"))
        return ax_expected(field, "\"double\" or \"single\"");
    if (run->single_precision && run->exact_timing)
        return ax_expected(field, "\"double\", which exact timing needs");
    return AXIL_OK;
}

static axil_status read_conditions(const ax_field *field, ax_run_settings *run)
{
    ax_field celsius = ax_member(field, "celsius"), v_init = ax_member(field, "v_init");
    AX_TRY(ax_optional_number(field, "celsius", AX_ANY_NUMBER, &run->celsius));
    if (run->celsius <= absolute_zero_celsius)
        return ax_expected(&celsius, "a temperature above -273.15");
    AX_TRY(ax_optional_number(field, "v_init", AX_ANY_NUMBER, &run->v_init_mV));
    AX_TRY(ax_optional_number(field, "v_limit", AX_POSITIVE, &run->v_limit_mV));
    if (fabs(run->v_init_mV) > run->v_limit_mV)
        return ax_refuse(&v_init, "is %g mV, which is beyond the \"v_limit\" of %g mV",
                         run->v_init_mV, run->v_limit_mV);
    return AXIL_OK;
}

static axil_status read_subdivide(const ax_field *field, int32_t *subdivide)
{
    int64_t factor = 1;
    if (field->is_given)
        AX_TRY(ax_read_whole(field, 1, AX_MOST_SEGMENTS, &factor));
    *subdivide = (int32_t)factor;
    if (factor % 2 == 0)
        return ax_expected(field, "an odd number, so that the segments' middles stay nodes");
    return AXIL_OK;
}

static axil_status read_run(const ax_field *field, ax_run_settings *run)
{
    *run = (ax_run_settings){.dt_ms = 0.025,
                             .celsius = 6.3,
                             .v_init_mV = -65,
                             .v_limit_mV = 1000,
                             .use_tables = true,
                             .fits_rates = true,
                             .merge_synapses = true};
    if (!field->is_given)
        return ax_expected(field, "an object such as {\"tstop\": 100}");
    AX_TRY(AX_CHECK_KEYS(field, "tstop", "dt", "celsius", "v_init", "sample", "method", "timing",
                         "precision", "tables", "fit_rates", "seed", "trial", "v_limit",
                         "merge_synapses", "self_event_room", "subdivide"));
    ax_field tstop = ax_member(field, "tstop"), method = ax_member(field, "method"),
             timing = ax_member(field, "timing"), seed = ax_member(field, "seed"),
             trial = ax_member(field, "trial"), room = ax_member(field, "self_event_room"),
             subdivide = ax_member(field, "subdivide"), precision = ax_member(field, "precision");
    AX_TRY(ax_read_number(&tstop, AX_NOT_NEGATIVE, &run->tstop_ms));
    AX_TRY(ax_optional_number(field, "dt", AX_POSITIVE, &run->dt_ms));
    AX_TRY(ax_optional_number(field, "sample", AX_POSITIVE, &run->sample_ms));
    AX_TRY(read_conditions(field, run));
    AX_TRY(read_method(&method, &run->crank_nicolson));
    AX_TRY(read_timing(&timing, &run->exact_timing));
    AX_TRY(read_precision(&precision, run));
    AX_TRY(read_subdivide(&subdivide, &run->subdivide));
    AX_TRY(ax_optional_flag(field, "tables", &run->use_tables));
    AX_TRY(ax_optional_flag(field, "fit_rates", &run->fits_rates));
    AX_TRY(ax_optional_flag(field, "merge_synapses", &run->merge_synapses));
    int64_t seed_value = 0, trial_value = 0, room_value = AX_USUAL_SELF_EVENT_ROOM;
    if (room.is_given)
        AX_TRY(ax_read_whole(&room, 1, MOST_SELF_EVENT_ROOM, &room_value));
    run->self_event_room = (int32_t)room_value;
    if (seed.is_given)
        AX_TRY(ax_read_whole(&seed, 0, INT64_MAX, &seed_value));
    run->seed = (uint64_t)seed_value;
    if (trial.is_given)
        AX_TRY(ax_read_whole(&trial, 0, AX_LAST_TRIAL, &trial_value));
    run->trial = (int32_t)trial_value;
    return AXIL_OK;
}

static axil_status read_record(const ax_field *field, void *item)
{
    ax_record_spec *record = item;
    AX_TRY(ax_read_name(field, &record->name));
    if (strcmp(field->key, "time") == 0)
        return ax_refuse(field, "\"time\" is the first column of the traces; choose another name");
    AX_TRY(AX_CHECK_KEYS(field, "population", "cell", "at", "of", "site", "variable"));
    ax_field population = ax_member(field, "population");
    AX_TRY(ax_read_string(&population, &record->population));
    AX_TRY(ax_optional_count(field, "cell", 0, &record->cell));
    return ax_read_variable_spec(field, &record->variable);
}

static axil_status read_model(const ax_field *root, ax_description *out)
{
    ax_field format = ax_member(root, "format"), run = ax_member(root, "run"),
             mechanisms = ax_member(root, "mechanisms"), globals = ax_member(root, "globals"),
             cells = ax_member(root, "cells"), populations = ax_member(root, "populations"),
             projections = ax_member(root, "projections"), record = ax_member(root, "record");
    /* Another format has other keys, and a misspelt "format" is an unknown one. */
    if (format.is_given)
        AX_TRY(check_format(&format));
    AX_TRY(AX_CHECK_KEYS(root, "format", "run", "mechanisms", "globals", "cells", "populations",
                         "projections", "drives", "junctions", "stimuli", "record", "monitors",
                         "ensemble"));
    if (!format.is_given)
        return ax_expected(&format, "1");
    AX_TRY(AX_READ_ITEMS(&mechanisms, AX_ELEMENTS, read_mechanism_path, out->mechanism_paths,
                         out->n_mechanism_paths));
    AX_TRY(AX_READ_ITEMS(&globals, AX_MEMBERS, ax_read_globals, out->globals, out->n_globals));
    AX_TRY(read_run(&run, &out->run));
    AX_TRY(AX_READ_ITEMS(&cells, AX_MEMBERS, ax_read_cell_spec, out->cells, out->n_cells));
    if (!populations.is_given)
        return ax_expected(&populations, "an object such as {\"name\": {\"cell\": \"type\"}}");
    AX_TRY(AX_READ_ITEMS(&populations, AX_MEMBERS, ax_read_population_spec, out->populations,
                         out->n_populations));
    AX_TRY(AX_READ_ITEMS(&projections, AX_ELEMENTS, ax_read_projection_spec, out->projections,
                         out->n_projections));
    ax_field drives = ax_member(root, "drives"), junctions = ax_member(root, "junctions");
    AX_TRY(AX_READ_ITEMS(&drives, AX_ELEMENTS, ax_read_drive_spec, out->drives, out->n_drives));
    AX_TRY(AX_READ_ITEMS(&junctions, AX_ELEMENTS, ax_read_junction_spec, out->junction_sets,
                         out->n_junction_sets));
    AX_TRY(AX_READ_ITEMS(&record, AX_MEMBERS, read_record, out->records, out->n_records));
    ax_field monitors = ax_member(root, "monitors"), stimuli = ax_member(root, "stimuli");
    AX_TRY(AX_READ_ITEMS(&monitors, AX_MEMBERS, ax_read_monitor_entry, out->monitors,
                         out->n_monitors));
    AX_TRY(
        AX_READ_ITEMS(&stimuli, AX_ELEMENTS, ax_read_stimulus_entry, out->stimuli, out->n_stimuli));
    AX_TRY(ax_warn_of_slips(root, out));
    return ax_read_ensemble(root, out);
}

static axil_status copy_members(json_object *from, json_object *to, axil_error **err)
{
    json_object_iter member;
    json_object_object_foreachC(from, member)
    {
        if (json_object_object_add(to, member.key, member.val) != 0)
            return ax_out_of_memory(err);
        json_object_get(member.val);
    }
    return AXIL_OK;
}

/* The settings are then checked as the file's own are, and so is a "run" that is no object. */
static axil_status override_run(json_object *run, const char *text, axil_error **err)
{
    static const char origin[] = "axil_model_options.run";
    json_object *settings = NULL;
    axil_status status = ax_json_parse(text, origin, &settings, err);
    if (status == AXIL_OK && !json_object_is_type(settings, json_type_object))
        status = ax_fail(err, AXIL_E_INPUT, "%s: expected an object such as {\"seed\": 3}", origin);
    if (status == AXIL_OK && json_object_is_type(run, json_type_object))
        status = copy_members(settings, run, err);
    json_object_put(settings);
    return status;
}

axil_status ax_description_read(const char *json, const char *origin, const char *folder,
                                const axil_model_options *options, ax_description *out,
                                ax_warnings *warnings, axil_error **err)
{
    *out = (ax_description){0};
    out->origin = ax_arena_text(&out->arena, origin);
    if (!out->origin)
        return ax_out_of_memory(err);
    const axil_tables *tables = options ? options->tables : NULL;
    ax_reader reader = {&out->arena, out->origin, folder, warnings, err, tables, &out->table_files};
    ax_field root = {.reader = &reader, .is_given = true};
    axil_status status = ax_json_parse(json, origin, &root.json, err);
    if (status == AXIL_OK && options && options->run)
        status = override_run(ax_member(&root, "run").json, options->run, err);
    if (status == AXIL_OK)
        status = read_model(&root, out);
    if (status == AXIL_OK)
        status = ax_outline_description(root.json, out, err);
    json_object_put(root.json);
    return status;
}
