/* Reads any bytes as a morphology, a table or a model, and briefly runs what loads. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/checkpoint/format.h"
#include "engine/description/csv.h"
#include "engine/morphology/morphology.h"
#include "engine/simulation/simulation.h"
#include "support/crc32.h"
#include "targets.h"

enum { N_STEPS = 40 };

static void write_file(const char *name, const uint8_t *data, size_t size)
{
    FILE *file = fopen(name, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0,
            "the working directory takes files", NULL);
}

/* Odd values may diverge, need the C compiler or ask for too much, and must then say so. */
static bool went_well(axil_status status, axil_error *error)
{
    require((status == AXIL_OK) == !error, "a failure has a message", error);
    axil_error_destroy(error);
    return status == AXIL_OK;
}

static axil_sim *simulate(const axil_model *model)
{
    const axil_sim_options options = {.size = sizeof options, .threads = 1, .backend = "multicore"};
    axil_sim *sim = NULL;
    axil_error *error = NULL;
    axil_status status = axil_sim_create(model, &options, &sim, &error);
    return went_well(status, error) ? sim : NULL;
}

static void run_on(axil_sim *sim, int n_steps)
{
    if (!sim)
        return;
    axil_error *error = NULL;
    axil_status status =
        axil_sim_run(sim, axil_sim_time_ms(sim) + n_steps * sim->settings.dt_ms, &error);
    went_well(status, error);
}

static void try_loaded(axil_model *model, int n_steps)
{
    char *description = NULL;
    require(axil_model_inspect(model, &description, NULL) == AXIL_OK, "a model is described", NULL);
    axil_text_destroy(description);
    axil_sim *sim = simulate(model);
    run_on(sim, n_steps);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}

static const axil_model_options on_one_thread = {.size = sizeof on_one_thread, .threads = 1};

static bool is_morphology(const char *name)
{
    ax_arena arena = {0};
    ax_morphology morphology;
    ax_warnings warnings = {0};
    axil_error *error = NULL;
    axil_status status = ax_morphology_read(name, &arena, &morphology, &warnings, &error);
    ax_warnings_release(&warnings);
    ax_arena_release(&arena);
    return succeeded(status, error, name);
}

static void try_morphology(const char *name, const uint8_t *data, size_t size)
{
    write_file(name, data, size);
    /* A model takes far longer than the reader, so only some become one. */
    if (!is_morphology(name) || size % 5 != 0)
        return;
    char json[300];
    (void)snprintf(json, sizeof json,
                   "{\"format\": 1, \"run\": {\"tstop\": 1}, \"populations\": {\"p\": {\"cell\": "
                   "\"c\"}}, \"cells\": {\"c\": {\"morphology\": {\"file\": \"%s\", \"segments\": "
                   "{\"%s\": 1e4}}}}}",
                   name, size % 2 ? "d_lambda" : "max_length");
    axil_model *model = NULL;
    axil_error *error = NULL;
    axil_status status = axil_model_parse(json, NULL, &on_one_thread, &model, &error);
    if (succeeded(status, error, ""))
        try_loaded(model, 1);
}

void fuzz_swc(const uint8_t *data, size_t size)
{
    try_morphology("fuzz.swc", data, size);
}

void fuzz_asc(const uint8_t *data, size_t size)
{
    try_morphology("fuzz.asc", data, size);
}

static void try_table(const char *name, const uint8_t *data, size_t size)
{
    ax_csv_column columns[] = {{.name = "time", .kind = AX_CSV_NOT_NEGATIVE, .is_required = true},
                               {.name = "cell", .kind = AX_CSV_INDEX},
                               {.name = "value", .kind = AX_CSV_NUMBER}};
    ax_csv_table table = {.path = name, .n_columns = AX_COUNT_OF(columns), .columns = columns};
    write_file(name, data, size);
    ax_arena arena = {0};
    axil_error *error = NULL;
    axil_status status = ax_csv_read(&table, &arena, &error);
    int64_t n_rows = succeeded(status, error, name) ? table.n_rows : 0;
    for (int64_t row = 0; row < n_rows; row++) {
        require(columns[0].numbers[row] >= 0 && isfinite(columns[0].numbers[row]) &&
                    (!columns[1].indices || columns[1].indices[row] >= 0) &&
                    (!columns[2].numbers || isfinite(columns[2].numbers[row])),
                "each value suits its column", NULL);
    }
    ax_arena_release(&arena);
}

void fuzz_csv(const uint8_t *data, size_t size)
{
    try_table("fuzz.csv", data, size);
}

void fuzz_npy(const uint8_t *data, size_t size)
{
    try_table("fuzz.npy", data, size);
}

static uint8_t *copy_of(const uint8_t *data, size_t size)
{
    uint8_t *copy = malloc(size + 1);
    require(copy, "there is memory for the input", NULL);
    return memcpy(copy, data, size);
}

void fuzz_model(const uint8_t *data, size_t size)
{
    /* Keeps paths away from the machine's files, and leaves formulas their divisions. */
    uint8_t *text = copy_of(data, size);
    for (size_t i = 1; i < size; i++)
        if ((text[i] == '/' && strchr("\".\\", text[i - 1])) ||
            (text[i] == 'u' && text[i - 1] == '\\'))
            text[i] = 'n';
    write_file("fuzz.json", text, size);
    free(text);
    axil_model *model = NULL;
    axil_error *error = NULL;
    axil_status status = axil_model_load("fuzz.json", &on_one_thread, &model, &error);
    if (succeeded(status, error, ""))
        try_loaded(model, N_STEPS);
}

/* A wrong checksum would stop nearly every input before its sections are read. */
static void write_checkpoint(const uint8_t *data, size_t size)
{
    uint8_t *bytes = copy_of(data, size);
    if (size >= AX_CHECKSUM_BYTES) {
        ax_crc32 crc;
        ax_crc32_start(&crc);
        ax_crc32_add(&crc, bytes, size - AX_CHECKSUM_BYTES);
        ax_store_32(bytes + size - AX_CHECKSUM_BYTES, crc.value);
    }
    write_file("fuzz.checkpoint", bytes, size);
    free(bytes);
}

void fuzz_checkpoint(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"model.json", "ensemble.json"};
    static axil_model *models[AX_COUNT_OF(paths)];
    static axil_sim *sims[AX_COUNT_OF(paths)]; /* A refusal changes nothing, so they are kept. */
    write_checkpoint(data, size);
    for (int i = 0; i < AX_COUNT_OF(paths); i++) {
        require(models[i] || axil_model_load(paths[i], &on_one_thread, &models[i], NULL) == AXIL_OK,
                "the seeds load", NULL);
        if (!sims[i])
            sims[i] = simulate(models[i]);
        require(sims[i] && axil_sim_time_ms(sims[i]) == 0, "a refusal changes nothing", NULL);
        axil_error *error = NULL;
        axil_status status = axil_sim_resume(sims[i], "fuzz.checkpoint", &error);
        if (succeeded(status, error, "fuzz.checkpoint")) {
            run_on(sims[i], N_STEPS);
            axil_sim_destroy(sims[i]);
            sims[i] = NULL;
        }
    }
}
