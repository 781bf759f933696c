/* Reads the values that a model file gives to mechanisms, and the variables that it names. */
#include "engine/description/parts.h"
#include "engine/description/waveform.h"
#include "mechanisms/syntax/formula.h"

axil_status ax_read_variable_spec(const ax_field *field, ax_variable_spec *spec)
{
    AX_TRY(ax_check_not_both(field, "at", "of"));
    AX_TRY(ax_check_not_both(field, "at", "site"));
    ax_field at = ax_member(field, "at"), of = ax_member(field, "of"),
             site = ax_member(field, "site"), variable = ax_member(field, "variable");
    AX_TRY(ax_read_where(field, &spec->where));
    if (of.is_given) {
        AX_TRY(ax_read_string(&of, &spec->of));
        AX_TRY(ax_optional_count(field, "site", 0, &spec->site));
        if (!variable.is_given)
            return ax_expected(&variable,
                               "a variable of the placed mechanism, such as \"g\" or \"i\"");
    } else if (site.is_given) {
        return ax_refuse(&site, "counts the sites of a label, but there is no \"of\"");
    }
    if (at.is_given)
        AX_TRY(ax_read_site_spec(&at, &spec->at));
    spec->name = "v";
    return variable.is_given ? ax_read_string(&variable, &spec->name) : AXIL_OK;
}

static axil_status read_pointee(const ax_field *field, ax_setting *setting)
{
    AX_TRY(AX_CHECK_KEYS(field, "at", "of", "site", "variable", "play"));
    ax_variable_spec *variable = AX_NEW(field->reader->arena, ax_variable_spec, 1);
    if (!variable)
        return ax_out_of_memory(field->reader->err);
    setting->kind = AX_SET_TO_VARIABLE;
    setting->variable = variable;
    return ax_read_variable_spec(field, variable);
}

static axil_status read_played(const ax_field *field, ax_setting *setting)
{
    AX_TRY(AX_CHECK_KEYS(field, "play"));
    ax_field play = ax_member(field, "play");
    setting->kind = AX_SET_TO_WAVEFORM;
    setting->played = AX_NEW(field->reader->arena, ax_played, 1);
    if (!setting->played)
        return ax_out_of_memory(field->reader->err);
    setting->played->parameter = setting->name;
    return ax_read_waveform(&play, &setting->played->waveform);
}

static axil_status check_not_played(const ax_field *field)
{
    if (ax_member(field, "play").is_given)
        return ax_refuse(field,
                         "cannot follow a waveform; only a mechanism's RANGE parameters can");
    return AXIL_OK;
}

static axil_status read_formula(const ax_field *field, ax_setting *setting)
{
    const ax_reader *reader = field->reader;
    ax_formula_spec *spec = AX_NEW(reader->arena, ax_formula_spec, 1);
    const char *text = ax_arena_text(reader->arena, json_object_get_string(field->json));
    if (!spec || !text)
        return ax_out_of_memory(reader->err);
    setting->kind = AX_SET_TO_FORMULA;
    setting->formula = spec;
    AX_TRY(ax_read_where(field, &spec->where));
    return ax_blame(field, ax_read_formula(text, reader->arena, &spec->parsed, reader->err));
}

static axil_status read_numbers(const ax_field *list, double *numbers)
{
    if (ax_length_of(list) == 0)
        return ax_expected(list, "a list of at least one number");
    for (int32_t i = 0; i < ax_length_of(list); i++) {
        ax_field element = ax_element(list, i);
        AX_TRY(ax_read_number(&element, AX_ANY_NUMBER, &numbers[i]));
    }
    return AXIL_OK;
}

static axil_status read_number_or_list(const ax_field *field, ax_setting *setting)
{
    if (!ax_is(field, json_type_array))
        return ax_read_number(field, AX_ANY_NUMBER, &setting->value);
    double *numbers = AX_NEW(field->reader->arena, double, ax_length_of(field));
    if (!numbers)
        return ax_out_of_memory(field->reader->err);
    setting->kind = AX_SET_TO_LIST;
    setting->count = ax_length_of(field);
    setting->numbers = numbers;
    return read_numbers(field, numbers);
}

static axil_status read_curve(const ax_field *field, ax_setting *setting)
{
    AX_TRY(AX_CHECK_KEYS(field, "x", "y"));
    ax_field x = ax_member(field, "x"), y = ax_member(field, "y");
    int32_t count = ax_length_of(&x);
    double *numbers = AX_NEW(field->reader->arena, double, (int64_t)count + ax_length_of(&y));
    if (!numbers)
        return ax_out_of_memory(field->reader->err);
    AX_TRY(read_numbers(&x, numbers));
    AX_TRY(read_numbers(&y, numbers + count));
    if (ax_length_of(&y) != count)
        return ax_refuse(&y, "has %d numbers, but \"x\" has %d; expected as many", ax_length_of(&y),
                         count);
    for (int32_t i = 1; i < count; i++) {
        ax_field element = ax_element(&x, i);
        if (numbers[i] <= numbers[i - 1])
            return ax_expected(&element, "more than the number before it");
    }
    setting->kind = AX_SET_TO_CURVE;
    setting->count = count;
    setting->numbers = numbers;
    return AXIL_OK;
}

static axil_status read_each(const ax_field *field, ax_setting *setting)
{
    AX_TRY(AX_CHECK_KEYS(field, "each"));
    ax_field list = ax_member(field, "each");
    if (!ax_is(&list, json_type_array))
        return ax_expected(&list, "a list of numbers: one for each segment of the region");
    ax_each_spec *spec = AX_NEW(field->reader->arena, ax_each_spec, 1);
    double *numbers = AX_NEW(field->reader->arena, double, ax_length_of(&list));
    if (!spec || !numbers)
        return ax_out_of_memory(field->reader->err);
    spec->numbers = numbers;
    setting->kind = AX_SET_TO_EACH;
    setting->count = ax_length_of(&list);
    setting->each = spec;
    AX_TRY(ax_read_where(&list, &spec->where));
    return setting->count > 0 ? read_numbers(&list, numbers) : AXIL_OK;
}

axil_status ax_read_painted_value(const ax_field *field, ax_range range, ax_setting *setting)
{
    AX_TRY(ax_read_key(field, &setting->name));
    AX_TRY(check_not_played(field));
    if (ax_is(field, json_type_object))
        return read_each(field, setting);
    return ax_is(field, json_type_string) ? read_formula(field, setting)
                                          : ax_read_number(field, range, &setting->value);
}

axil_status ax_read_placed_setting(const ax_field *field, void *item)
{
    ax_setting *setting = item;
    AX_TRY(ax_read_key(field, &setting->name));
    if (ax_member(field, "play").is_given)
        return read_played(field, setting);
    return ax_is(field, json_type_object) ? read_pointee(field, setting)
                                          : read_number_or_list(field, setting);
}

static axil_status read_inserted_setting(const ax_field *field, void *item)
{
    bool varies = ax_is(field, json_type_string) || ax_member(field, "each").is_given;
    return varies ? ax_read_painted_value(field, AX_ANY_NUMBER, item)
                  : ax_read_placed_setting(field, item);
}

static axil_status read_global_setting(const ax_field *field, void *item)
{
    ax_setting *setting = item;
    AX_TRY(ax_read_key(field, &setting->name));
    AX_TRY(check_not_played(field));
    return ax_is(field, json_type_object) ? read_curve(field, setting)
                                          : read_number_or_list(field, setting);
}

static axil_status read_mechanism(const ax_field *field, ax_item_fn read, ax_mechanism_spec *spec)
{
    AX_TRY(ax_read_key(field, &spec->mechanism));
    return AX_READ_ITEMS(field, AX_MEMBERS, read, spec->parameters.items, spec->parameters.count);
}

axil_status ax_read_insert(const ax_field *field, void *mechanism_spec)
{
    return read_mechanism(field, read_inserted_setting, mechanism_spec);
}

axil_status ax_read_globals(const ax_field *field, void *mechanism_spec)
{
    if (!ax_is(field, json_type_object))
        return ax_expected(field, "a mechanism's globals by name, as in \"globals\": "
                                  "{\"mechanism\": {\"name\": 1}}");
    return read_mechanism(field, read_global_setting, mechanism_spec);
}
