#include "engine/model/parameters.h"

#include <stdlib.h>
#include <string.h>

#include "engine/description/waveform.h"
#include "engine/model/names.h"
#include "support/text.h"

/* A mechanism's parameters or its globals, while settings are put over them. */
typedef struct assignment {
    const ax_mechanism *mechanism;
    int32_t count;
    const ax_parameter *parameters;
    ax_draft_value *values;
    ax_key_path path;
    axil_error **err;
} assignment;

#define refuse_setting(to, setting, format, ...)                                                   \
    ax_fail((to)->err, AXIL_E_INPUT, "%s.%s.%s: " format, (to)->path.where, (to)->path.key,        \
            (setting)->name, __VA_ARGS__)

static axil_status check_usable(const ax_mechanism *mechanism, bool is_point, ax_key_path path,
                                axil_error **err)
{
    const char *problem = NULL;
    if (mechanism->is_given_train)
        problem = "replays given times; use a population with \"spikes\" instead";
    else if (mechanism->is_nothing)
        problem = "has SUFFIX nothing, so there is nothing to insert or place";
    else if (mechanism->is_point != is_point)
        problem = is_point ? "is a density mechanism; insert it under \"paint\""
                           : "is a point process; put it under \"place\"";
    if (problem)
        return ax_fail(err, AXIL_E_INPUT, "%s.%s: %s %s", path.where, path.key, mechanism->name,
                       problem);
    for (int32_t i = 0; i < mechanism->n_curves; i++) {
        const ax_curve *curve = &mechanism->curves[i];
        if (curve->is_used && curve->n_points == 0)
            return ax_fail(err, AXIL_E_INPUT,
                           "%s.%s: the FUNCTION_TABLE %s of %s has no values; set globals.%s.%s to "
                           "a number or to {\"x\": [...], \"y\": [...]}",
                           path.where, path.key, curve->name, mechanism->name, mechanism->name,
                           curve->name);
    }
    return AXIL_OK;
}

axil_status ax_find_mechanism(const ax_catalogue *catalogue, const ax_cell_spec *cell,
                              const char *name, bool is_point, ax_key_path path,
                              const ax_mechanism **out, axil_error **err)
{
    const ax_played *played = cell->played;
    while (played && strcmp(played->mechanism, name) != 0)
        played = played->next;
    *out = ax_catalogue_find(catalogue, played ? played->variant : name);
    if (*out)
        return check_usable(*out, is_point, path, err);
    return ax_fail(
        err, AXIL_E_INPUT,
        "%s.%s: there is no mechanism \"%s\"; the nearest is \"%s\". A .mod file or its "
        "folder must be listed under \"mechanisms\"",
        path.where, path.key, name,
        ax_nearest_mechanism(catalogue, name, is_point ? AX_POINT_PROCESSES : AX_DENSITIES));
}

/* For "rate[2]" and "rate" it is 2, and otherwise -1. */
static long element_index(const char *element, const char *array)
{
    size_t length = strlen(array);
    bool is_element = strncmp(element, array, length) == 0 && element[length] == '[';
    return is_element ? strtol(element + length + 1, NULL, 10) : -1;
}

static bool is_named(const ax_parameter *parameter, const char *name)
{
    return parameter->role == AX_GIVEN &&
           (strcmp(parameter->name, name) == 0 || element_index(parameter->name, name) >= 0 ||
            (parameter->alias && strcmp(parameter->alias, name) == 0));
}

static int32_t count_named(const ax_parameter *parameters, int32_t count, const char *name)
{
    int32_t n_named = 0;
    for (int32_t i = 0; i < count; i++)
        n_named += is_named(&parameters[i], name);
    return n_named;
}

static int32_t find_pointer(const ax_mechanism *mechanism, const char *name)
{
    return ax_names_scan(AX_NAMES(mechanism->pointers, mechanism->n_pointers), name);
}

static int32_t find_curve(const ax_mechanism *mechanism, const char *name)
{
    return ax_names_scan(AX_NAMES(mechanism->curves, mechanism->n_curves), name);
}

static bool is_ion_value(const ax_mechanism *mechanism, const char *name)
{
    for (int32_t i = 0; i < mechanism->n_ions; i++) {
        const char *ion = mechanism->ions[i].name;
        size_t length = strlen(ion);
        if ((name[0] == 'e' && strcmp(name + 1, ion) == 0) ||
            (strncmp(name, ion, length) == 0 &&
             (strcmp(name + length, "i") == 0 || strcmp(name + length, "o") == 0)))
            return true;
    }
    return false;
}

/* What a name is to the mechanism, if it is not what the setting needs; or NULL. */
static const char *explain_name(const ax_mechanism *mechanism, const char *name)
{
    if (count_named(mechanism->globals, mechanism->n_globals, name) > 0)
        return "is a GLOBAL, with one value for all instances; set it under \"globals\"";
    if (find_curve(mechanism, name) >= 0)
        return "is a FUNCTION_TABLE; set it under \"globals\"";
    if (count_named(mechanism->parameters, mechanism->n_parameters, name) > 0 ||
        find_pointer(mechanism, name) >= 0)
        return mechanism->is_point ? "has a value for each instance; give it under \"set\""
                                   : "has a value for each segment; give it under \"insert\"";
    if (is_ion_value(mechanism, name))
        return "belongs to an ion; paint it under \"ions\"";
    for (int32_t i = 0; i < mechanism->n_variables; i++) {
        const char *variable = mechanism->variables[i].name;
        if (strcmp(variable, name) == 0 || element_index(variable, name) >= 0)
            return "is computed by the mechanism, so it can be recorded but not set";
    }
    return NULL;
}

static axil_status refuse_name(const assignment *to, const ax_setting *setting, bool is_global)
{
    const ax_mechanism *mechanism = to->mechanism;
    const char *explanation = explain_name(mechanism, setting->name);
    if (setting->kind == AX_SET_TO_WAVEFORM &&
        count_named(mechanism->globals, mechanism->n_globals, setting->name) > 0)
        explanation = "is a GLOBAL, which cannot follow a waveform; make it RANGE in the .mod file";
    if (explanation)
        return refuse_setting(to, setting, "in %s, this %s", mechanism->name, explanation);
    ax_nearest nearest = {.word = setting->name};
    for (int32_t i = 0; i < to->count; i++) {
        if (to->parameters[i].role == AX_GIVEN)
            ax_nearest_offer(&nearest, to->parameters[i].name);
    }
    for (int32_t i = 0; i < (is_global ? mechanism->n_curves : mechanism->n_pointers); i++)
        ax_nearest_offer(&nearest,
                         is_global ? mechanism->curves[i].name : mechanism->pointers[i].name);
    return ax_unknown_name(to->err, to->path.where, to->path.key,
                           is_global ? "global" : "parameter", setting->name, nearest.best);
}

static axil_status check_playable(const assignment *to, const ax_setting *setting,
                                  const ax_parameter *parameter)
{
    const char *name = to->mechanism->name;
    if (strchr(parameter->name, '['))
        return refuse_setting(to, setting,
                              "in %s, this is %s array, which cannot follow a waveform", name,
                              strchr(setting->name, '[') ? "part of an" : "an");
    if (parameter->first_wave_setting == 0)
        return refuse_setting(to, setting, "%s assigns to this, so it cannot follow a waveform",
                              name);
    if (parameter->is_tabulated)
        return refuse_setting(to, setting,
                              "%s builds a TABLE from this, so it cannot follow a waveform unless "
                              "run.tables is false",
                              name);
    return AXIL_OK;
}

/* A plain value sets them too, so that it replaces a waveform which was painted earlier. */
static void assign_wave_settings(const assignment *to, const ax_setting *setting,
                                 const ax_parameter *parameter)
{
    static const ax_setting number = {.kind = AX_SET_TO_NUMBER};
    ax_draft_value *values = to->values + parameter->first_wave_setting;
    for (int k = 0; k < ax_count_wave_settings(parameter); k++)
        values[k].setting = &number;
    if (setting->kind != AX_SET_TO_WAVEFORM)
        return;
    const ax_waveform *waveform = &setting->played->waveform;
    values[AX_WAVE_NUMBER].number = setting->played->number;
    if (waveform->has_noise) {
        values[AX_NOISE_SD].number = waveform->noise_sd;
        values[AX_NOISE_TAU].number = waveform->noise_tau_ms;
    }
    if (waveform->has_white)
        values[AX_WHITE_INTENSITY].number = waveform->white_intensity;
}

static axil_status assign_one(const assignment *to, const ax_setting *setting, int32_t index,
                              int32_t n_named)
{
    const ax_parameter *parameter = &to->parameters[index];
    long element = element_index(parameter->name, setting->name);
    bool is_list = setting->kind == AX_SET_TO_LIST;
    bool is_played = setting->kind == AX_SET_TO_WAVEFORM;
    if (is_played)
        AX_TRY(check_playable(to, setting, parameter));
    if (element >= 0 && (!is_list || setting->count != n_named || element >= n_named))
        return refuse_setting(to, setting,
                              "this is an array; expected a list of %d numbers, or one element "
                              "such as \"%s\"",
                              n_named, parameter->name);
    bool varies = setting->kind == AX_SET_TO_FORMULA || setting->kind == AX_SET_TO_EACH;
    if (element < 0 && setting->kind != AX_SET_TO_NUMBER && !varies && !is_played)
        return refuse_setting(to, setting, "is %s; expected a number",
                              is_list ? "a list" : "an object");
    if (to->values[index].setting)
        return refuse_setting(to, setting, "%s is set under both of its spellings; keep one",
                              parameter->name);
    to->values[index].setting = setting;
    assign_wave_settings(to, setting, parameter);
    if (is_played)
        to->values[index].number = 1;
    if (varies || is_played)
        return AXIL_OK;
    double number = to->values[index].number = is_list ? setting->numbers[element] : setting->value;
    const char *expected = ax_what_range_expects(parameter->range, number, INFINITY);
    if (expected)
        return refuse_setting(to, setting, "the value is %g; expected %s", number, expected);
    return AXIL_OK;
}

static axil_status assign(const assignment *to, const ax_setting *setting, bool is_global)
{
    int32_t n_named = count_named(to->parameters, to->count, setting->name);
    if (n_named == 0)
        return refuse_name(to, setting, is_global);
    for (int32_t i = 0; i < to->count; i++) {
        if (is_named(&to->parameters[i], setting->name))
            AX_TRY(assign_one(to, setting, i, n_named));
    }
    return AXIL_OK;
}

ax_draft_value *ax_default_values(const ax_mechanism *mechanism, ax_arena *arena)
{
    ax_draft_value *values = AX_NEW(arena, ax_draft_value, ax_count_values(mechanism));
    for (int32_t i = 0; values && i < mechanism->n_parameters; i++)
        values[i].number = mechanism->parameters[i].default_value;
    return values;
}

axil_status ax_read_parameters(const ax_mechanism *mechanism, ax_settings settings,
                               ax_key_path path, ax_draft_value *values, axil_error **err)
{
    assignment to = {mechanism, mechanism->n_parameters, mechanism->parameters, values, path, err};
    for (int32_t i = 0; i < settings.count; i++) {
        const ax_setting *setting = &settings.items[i];
        int32_t pointer = find_pointer(mechanism, setting->name);
        if (pointer < 0)
            AX_TRY(assign(&to, setting, false));
        else if (setting->kind == AX_SET_TO_VARIABLE)
            values[mechanism->n_parameters + pointer].setting = setting;
        else
            return refuse_setting(&to, setting,
                                  "in %s, this is a POINTER; expected an object such as {\"at\": "
                                  "\"soma(0.5)\", \"variable\": \"v\"}",
                                  mechanism->name);
    }
    return AXIL_OK;
}

static axil_status set_curve(const assignment *to, const ax_setting *setting, ax_arena *arena,
                             ax_curve *curve)
{
    bool is_constant = setting->kind == AX_SET_TO_NUMBER;
    if (!is_constant && (curve->n_arguments != 1 || setting->kind != AX_SET_TO_CURVE))
        return refuse_setting(to, setting, "this FUNCTION_TABLE %s",
                              curve->n_arguments == 1
                                  ? "takes a number, or {\"x\": [...], \"y\": [...]}"
                                  : "has several arguments, so it can only be one number");
    int32_t count = is_constant ? 1 : setting->count;
    double *numbers = AX_NEW(arena, double, 2 * (int64_t)count);
    if (!numbers)
        return ax_out_of_memory(to->err);
    if (is_constant)
        numbers[1] = setting->value;
    else
        memcpy(numbers, setting->numbers, 2 * (size_t)count * sizeof *numbers);
    curve->n_points = count;
    curve->x = numbers;
    curve->y = numbers + count;
    return AXIL_OK;
}

axil_status ax_set_globals(ax_mechanism *mechanism, ax_settings settings, ax_arena *arena,
                           axil_error **err)
{
    ax_draft_value *values = AX_NEW(arena, ax_draft_value, mechanism->n_globals);
    if (!values)
        return ax_out_of_memory(err);
    ax_key_path path = {"globals", mechanism->name};
    assignment to = {mechanism, mechanism->n_globals, mechanism->globals, values, path, err};
    for (int32_t i = 0; i < settings.count; i++) {
        const ax_setting *setting = &settings.items[i];
        int32_t curve = find_curve(mechanism, setting->name);
        AX_TRY(curve < 0 ? assign(&to, setting, true)
                         : set_curve(&to, setting, arena, &mechanism->curves[curve]));
    }
    for (int32_t i = 0; i < mechanism->n_globals; i++) {
        if (values[i].setting)
            mechanism->global_values[i] = values[i].number;
    }
    return AXIL_OK;
}
