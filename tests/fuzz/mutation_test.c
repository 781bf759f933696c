/* A short, repeatable run of the fuzzer's targets for text. tools/fuzz searches much further. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mechanisms/compiler/compiler.h"
#include "runner.h"
#include "support/memory.h"
#include "support/text.h"
#include "targets.h"

enum { MUTANT_BYTES = 1 << 14 };

static const struct {
    const char *name;
    fuzz_target *target;
    int n_mutants;
} seeds[] = {{"channel.mod", fuzz_compiler, 500},   {"pool.mod", fuzz_compiler, 500},
             {"synapse.mod", fuzz_compiler, 500},   {"cell.mod", fuzz_compiler, 500},
             {"network/cell.swc", fuzz_swc, 200},   {"network/cell.asc", fuzz_asc, 200},
             {"network/spikes.csv", fuzz_csv, 200}, {"network/ensemble.json", fuzz_model, 200}};

typedef enum { LINE, WORD, BYTE } grain;

typedef struct span {
    size_t start, length;
} span;

static size_t draw(uint64_t *state, size_t count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % count;
}

static bool extends(grain size, char c)
{
    return size == LINE ? c != '\n' : size == WORD && isalnum((unsigned char)c);
}

static span draw_span(uint64_t *state, const char *text, grain size)
{
    size_t start = draw(state, strlen(text)), end = start + 1;
    while (start > 0 && extends(size, text[start - 1]))
        start--;
    while (text[end] && extends(size, text[end]))
        end++;
    return (span){start, end - start};
}

/* Lines and words change more often than bytes, so that many mutants reach the compiler. */
static void mutate(uint64_t *state, const char *seed, char *mutant)
{
    grain size = (grain)(draw(state, 5) / 2);
    span old = draw_span(state, seed, size), new = draw_span(state, seed, size);
    const char *tail = draw(state, 20) == 0 ? "" : seed + old.start + old.length;
    int length = snprintf(mutant, MUTANT_BYTES, "%.*s%.*s%s", (int)old.start, seed, (int)new.length,
                          seed + new.start, tail);
    if (size == BYTE)
        mutant[draw(state, (size_t)AX_MIN(length, MUTANT_BYTES - 1))] =
            (char)(1 + draw(state, 255));
}

/* The mutants of a seed that does not load would all stop at the same error. */
static void assert_loads(const char *path, const char *text)
{
    ax_arena arena = {0};
    ax_syntax syntax;
    ax_mechanism mechanism;
    ax_warnings warnings = {0};
    axil_error *error = NULL;
    if (ax_parse_nmodl(path, text, &arena, &syntax, &error) == AXIL_OK)
        ax_compile_mechanism(&syntax, (ax_compile_options){.use_tables = true}, &arena, &mechanism,
                             &warnings, &error);
    ck_assert_msg(!error, "%s", axil_error_message(error));
    ax_warnings_release(&warnings);
    ax_arena_release(&arena);
}

START_TEST(mutants_load_or_fail_with_a_message)
{
    char path[4096], mutant[MUTANT_BYTES], *seed = NULL;
    size_t length = 0;
    (void)snprintf(path, sizeof path, "%s/%s", AX_FUZZ_SEEDS, seeds[_i].name);
    ck_assert_int_eq(ax_read_text(path, &seed, &length, NULL), AXIL_OK);
    ck_assert_int_eq(chdir(scratch_folder()), 0);
    if (seeds[_i].target == fuzz_compiler)
        assert_loads(path, seed);
    uint64_t state = (uint64_t)_i;
    for (int i = 0; i < seeds[_i].n_mutants; i++) {
        mutate(&state, seed, mutant);
        seeds[_i].target((const uint8_t *)mutant, strlen(mutant));
    }
    free(seed);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mutation");
    tcase_add_loop_test(add_case(suite, "mutation"), mutants_load_or_fail_with_a_message, 0,
                        AX_COUNT_OF(seeds));
    return suite;
}
