/* Puts a value of each other kind in place of every value of a model. Changing bytes rarely does.
 */
#include <json.h>
#include <stdlib.h>
#include <unistd.h>

#include "runner.h"
#include "support/memory.h"
#include "targets.h"

static const char *const models[] = {"model.json", "ensemble.json", "instruments.json"};
static const char *const strangers[] = {"null", "true", "-1",   "\"x\"",
                                        "[]",   "[[]]", "[{}]", "{\"x\": 1}"};

static bool loads(json_object *root)
{
    const axil_model_options options = {.size = sizeof options, .threads = 1};
    axil_model *model = NULL;
    axil_error *error = NULL;
    axil_status status =
        axil_model_parse(json_object_to_json_string(root), NULL, &options, &model, &error);
    axil_model_destroy(model);
    return succeeded(status, error, "model text: ");
}

/* A member, or where the key is NULL an element. */
static void put(json_object *parent, const char *key, size_t index, json_object *value)
{
    ck_assert_int_eq(key ? json_object_object_add(parent, key, value)
                         : json_object_array_put_idx(parent, index, value),
                     0);
}

static void swap_within(json_object *root, json_object *parent);

static void swap(json_object *root, json_object *parent, const char *key, size_t index,
                 json_object *own)
{
    json_object_get(own);
    for (int i = 0; i < AX_COUNT_OF(strangers); i++) {
        json_object *stranger = json_tokener_parse(strangers[i]);
        put(parent, key, index, stranger);
        /* No key takes null, so a model that loads with one has ignored it. */
        ck_assert_msg(!loads(root) || stranger, "null is ignored: %s",
                      json_object_to_json_string(parent));
    }
    put(parent, key, index, own);
    swap_within(root, own);
}

static void swap_within(json_object *root, json_object *parent)
{
    if (json_object_is_type(parent, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(parent); i++)
            swap(root, parent, NULL, i, json_object_array_get_idx(parent, i));
    } else if (json_object_is_type(parent, json_type_object)) {
        json_object_iter member;
        json_object_object_foreachC(parent, member)
        {
            swap(root, parent, member.key, 0, member.val);
        }
    }
}

START_TEST(each_model_loads_or_fails_with_a_message)
{
    ck_assert_int_eq(chdir(AX_FUZZ_SEEDS "/network"), 0);
    json_object *root = json_object_from_file(models[_i]);
    ck_assert(root && loads(root));
    swap_within(root, root);
    json_object_put(root);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("swap");
    tcase_add_loop_test(add_case(suite, "swap"), each_model_loads_or_fails_with_a_message, 0,
                        AX_COUNT_OF(models));
    return suite;
}
