/* Compiles one .mod file on its own, and describes its mechanism as JSON. */
#include <math.h>

#include "backend/backend.h"
#include "mechanisms/catalogue_parts.h"
#include "support/json_writer.h"

static const char *kind_of(const ax_mechanism *mechanism)
{
    if (mechanism->is_nothing)
        return "nothing";
    if (mechanism->is_given_train)
        return "given_train";
    if (mechanism->is_artificial)
        return "artificial_cell";
    return mechanism->is_point ? "point_process" : "density";
}

/* Old files spell units in any encoding, and JSON must be UTF-8. */
static void write_unit(ax_writer *out, const char *unit)
{
    char plain[128] = "";
    for (size_t i = 0; unit && unit[i] && i + 1 < sizeof plain; i++)
        plain[i] = (char)(unit[i] >= ' ' && unit[i] <= '~' ? unit[i] : '?');
    ax_write_text(out, "unit", unit ? plain : NULL);
}

static void write_parameters(ax_writer *out, const char *key, const ax_parameter *parameters,
                             int32_t count)
{
    ax_open_bracket(out, key, '[');
    for (int32_t i = 0; i < count; i++) {
        if (parameters[i].role != AX_GIVEN)
            continue;
        ax_open_bracket(out, NULL, '{');
        ax_write_text(out, "name", parameters[i].name);
        ax_write_number(out, "default", parameters[i].default_value);
        write_unit(out, parameters[i].unit);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
}

static void write_variables(ax_writer *out, const ax_mechanism *mechanism, bool states)
{
    ax_open_bracket(out, states ? "states" : "variables", '[');
    for (int32_t i = 0; i < mechanism->n_variables; i++) {
        const ax_variable *variable = &mechanism->variables[i];
        if (variable->is_state != states)
            continue;
        ax_open_bracket(out, NULL, '{');
        ax_write_text(out, "name", variable->name);
        write_unit(out, variable->unit);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
}

static void write_ion_values(ax_writer *out, const char *key, const char *ion, unsigned values)
{
    static const char *const before[AX_SLOPE] = {"e", "", "", "i"};
    static const char *const after[AX_SLOPE] = {"", "i", "o", ""};
    ax_open_bracket(out, key, '[');
    for (unsigned value = 0; value < AX_SLOPE; value++)
        if (values & 1U << value)
            ax_write_formatted(out, NULL, "%s%s%s", before[value], ion, after[value]);
    ax_close_bracket(out, ']');
}

/* NaN if it is for another file to say. */
static double valence_of(const ax_ion_use *ion)
{
    return isnan(ion->valence) ? ax_standard_valence(ion->name) : ion->valence;
}

static void write_ions(ax_writer *out, const ax_mechanism *mechanism)
{
    ax_open_bracket(out, "ions", '[');
    for (int32_t i = 0; i < mechanism->n_ions; i++) {
        const ax_ion_use *ion = &mechanism->ions[i];
        ax_open_bracket(out, NULL, '{');
        ax_write_text(out, "name", ion->name);
        ax_write_number(out, "valence", valence_of(ion));
        write_ion_values(out, "reads", ion->name, ion->reads);
        write_ion_values(out, "writes", ion->name, ion->writes);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
}

static void write_file(ax_writer *out, const void *subject)
{
    const ax_mod_file *file = subject;
    const ax_mechanism *mechanism = file->mechanism;
    ax_write_text(out, "path", file->path);
    ax_write_text(out, "name", mechanism->name);
    ax_write_text(out, "kind", kind_of(mechanism));
    write_parameters(out, "parameters", mechanism->parameters, mechanism->n_parameters);
    write_parameters(out, "globals", mechanism->globals, mechanism->n_globals);
    write_variables(out, mechanism, true);
    write_variables(out, mechanism, false);
    write_ions(out, mechanism);
    ax_open_bracket(out, "pointers", '[');
    for (int32_t i = 0; i < mechanism->n_pointers; i++)
        ax_write_text(out, NULL, mechanism->pointers[i].name);
    ax_close_bracket(out, ']');
    ax_open_bracket(out, "function_tables", '[');
    for (int32_t i = 0; i < mechanism->n_curves; i++)
        ax_write_text(out, NULL, mechanism->curves[i].name);
    ax_close_bracket(out, ']');
    ax_write_flag(out, "receives_events", mechanism->receives_events);
    ax_write_flag(out, "emits_spikes", mechanism->emits_spikes);
    ax_open_bracket(out, "warnings", '[');
    for (int64_t i = 0; i < file->warnings.count; i++)
        ax_write_text(out, NULL, file->warnings.messages[i]);
    ax_close_bracket(out, ']');
}

static axil_status compile_to_machine_code(const ax_mod_file *file, axil_error **err)
{
    const ax_mechanism *mechanism = file->mechanism;
    ax_backend_failure failure = {0};
    if (mechanism->is_nothing || mechanism->is_given_train ||
        ax_multicore_compile(&mechanism, 1, &failure))
        return AXIL_OK;
    if (failure.out_of_memory)
        return ax_out_of_memory(err);
    return ax_fail(err, AXIL_E_PLATFORM, "%s: %s", file->path, failure.message);
}

static axil_status describe(ax_mod_files *files, const char *path, char **json, axil_error **err)
{
    /* A model's defaults, so that its first run finds the code in the cache. */
    const ax_compile_options options = {.use_tables = true};
    ax_mod_file *file = ax_add_mod_file(files, path);
    if (!file)
        return ax_out_of_memory(err);
    AX_TRY(ax_compile_mod_file(file, options, &files->scratch, &files->scratch, err));
    AX_TRY(ax_check_standard_valences(&file->syntax, err));
    AX_TRY(compile_to_machine_code(file, err));
    return ax_write_json(write_file, file, json, err);
}

axil_status axil_mechanism_inspect(const char *path, char **json, axil_error **err)
{
    if (json)
        *json = NULL;
    if (!path || !json)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, json ? "path" : "json");
    ax_mod_files files = {0};
    axil_status status = describe(&files, path, json, err);
    ax_mod_files_release(&files);
    return status;
}
