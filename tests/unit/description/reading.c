#include "reading.h"

#include <stdlib.h>

reading try_reading(const char *text)
{
    char *json = strdup(text);
    ck_assert_ptr_nonnull(json);
    for (char *c = json; *c; c++) {
        if (*c == '\'')
            *c = '"';
        else if (*c == '`')
            *c = '\'';
    }
    reading result = {0};
    result.status = ax_description_read(json, "m.json", scratch_folder(), NULL, &result.model,
                                        &result.warnings, &result.error);
    free(json);
    return result;
}

reading read_valid(const char *text)
{
    reading result = try_reading(text);
    ck_assert_msg(result.status == AXIL_OK, "%s", axil_error_message(result.error));
    return result;
}

void release_reading(reading *result)
{
    axil_error_destroy(result->error);
    ax_warnings_release(&result->warnings);
    ax_arena_release(&result->model.arena);
}

void assert_refused(const char *text, const char *message_part)
{
    reading result = try_reading(text);
    ck_assert_msg(result.status == AXIL_E_INPUT, "not refused with \"%s\"", message_part);
    assert_contains(axil_error_message(result.error), message_part);
    release_reading(&result);
}
