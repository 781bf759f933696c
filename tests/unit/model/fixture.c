#include "fixture.h"

#include <stdlib.h>

axil_status try_load(const char *text, int64_t threads, axil_model **model, axil_error **err)
{
    char *json = strdup(text);
    ck_assert_ptr_nonnull(json);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    axil_model_options options = {.size = sizeof options, .threads = threads};
    axil_status status = axil_model_parse(json, scratch_folder(), &options, model, err);
    free(json);
    return status;
}

axil_model *load(const char *text)
{
    axil_model *model = NULL;
    axil_error *error = NULL;
    axil_status status = try_load(text, 1, &model, &error);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(error));
    return model;
}

void write_swc(void)
{
    write_scratch_file("cell.swc", "1 1 0 0 0 5 -1\n"
                                   "2 2 -5 0 0 0.5 1\n"
                                   "3 2 -35 0 0 0.5 2\n"
                                   "4 3 5 0 0 1 1\n"
                                   "5 3 55 0 0 1 4\n"
                                   "6 3 55 20 0 1 5\n"
                                   "7 3 55 -40 0 1 5\n");
}

const ax_instances *instances_of(const axil_model *model, const char *mechanism)
{
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    for (int32_t i = 0; i < cell->n_mechanisms; i++) {
        if (strcmp(cell->mechanisms[i].mechanism->name, mechanism) == 0)
            return &cell->mechanisms[i];
    }
    ck_abort_msg("the cell has no %s", mechanism);
    return NULL;
}

int32_t count_instances(const axil_model *model, const ax_mechanism *mechanism)
{
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    for (int32_t i = 0; i < cell->n_mechanisms; i++) {
        if (cell->mechanisms[i].mechanism == mechanism)
            return cell->mechanisms[i].count;
    }
    return 0;
}

const ax_node_field *field_of(const axil_model *model, const char *name)
{
    for (int32_t ion = 0; ion < model->catalogue.n_ions; ion++) {
        for (int32_t value = 0; value < AX_SLOPE; value++) {
            if (strcmp(model->catalogue.ions[ion].value_names[value], name) == 0)
                return &model->cell_types[0].lowered.fields[ion * AX_FIELDS_PER_ION + value];
        }
    }
    ck_abort_msg("no ion has %s", name);
    return NULL;
}

void assert_warning(const axil_model *model, const char *part)
{
    bool is_found = false;
    for (int64_t i = 0; i < model->warnings.count; i++) {
        ck_assert_msg(part, "unexpected warning: %s", model->warnings.messages[i]);
        is_found |= strstr(model->warnings.messages[i], part) != NULL;
    }
    ck_assert_msg(is_found || !part, "no warning holds \"%s\"", part);
}

void assert_node_is(const axil_model *model, int32_t node, const char *site)
{
    char text[64];
    ax_cell_type_name_node(&model->cell_types[0], node, text, sizeof text);
    ck_assert_str_eq(text, site);
}
