#include "transcript.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

enum { MOST_VALUES = 4096 };

static void open_page(page *to)
{
    to->file = open_memstream(&to->text, &to->length);
    ck_assert_ptr_nonnull(to->file);
}

void begin_transcript(transcript *notes, const axil_model *model, axil_sim_options options)
{
    *notes = (transcript){.n_traces = axil_model_count(model, AXIL_TRACES)};
    open_page(&notes->answers);
    open_page(&notes->spikes);
    open_page(&notes->samples);
    options.size = sizeof options;
    axil_status status = axil_sim_create(model, &options, &notes->sim, &notes->error);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(notes->error));
}

axil_status note(transcript *notes, axil_status status)
{
    (void)fprintf(notes->answers.file, "%d at %a: %s\n", status, axil_sim_time_ms(notes->sim),
                  axil_error_message(notes->error));
    axil_error_destroy(notes->error);
    notes->error = NULL;
    return status;
}

void note_values(transcript *notes, const char *selector)
{
    double values[MOST_VALUES];
    int64_t count = 0;
    axil_status status =
        axil_sim_get(notes->sim, selector, values, MOST_VALUES, &count, &notes->error);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(notes->error));
    ck_assert(count > 0 && count <= MOST_VALUES);
    for (int64_t i = 0; i < count; i++)
        (void)fprintf(notes->answers.file, "%a\n", values[i]);
}

void note_results(transcript *notes)
{
    double time_ms = 0, values[MOST_VALUES];
    int32_t population = 0, detector = 0;
    int64_t cell = 0;
    axil_spike_arrays spike = {sizeof spike, 1, &time_ms, &population, &cell, &detector, NULL};
    for (; axil_sim_take_spikes(notes->sim, &spike) == 1; notes->n_spikes++)
        (void)fprintf(notes->spikes.file, "%a %d %" PRId64 " %d\n", time_ms, population, cell,
                      detector);
    while (axil_sim_take_traces(notes->sim, 1, &time_ms, values) == 1)
        for (int64_t i = 0; i < notes->n_traces; i++)
            (void)fprintf(notes->samples.file, "%a %a\n", time_ms, values[i]);
}

void end_transcript(transcript *notes)
{
    note_results(notes);
    axil_sim_destroy(notes->sim);
    ck_assert_int_eq(fclose(notes->answers.file), 0);
    ck_assert_int_eq(fclose(notes->spikes.file), 0);
    ck_assert_int_eq(fclose(notes->samples.file), 0);
}

static void compare_pages(page *alone, page *shared, bool is_shared)
{
    const char *expected = is_shared ? alone->text : "";
    size_t at = 0, line = 0;
    for (; expected[at] && expected[at] == shared->text[at]; at++)
        line = expected[at] == '\n' ? at + 1 : line;
    ck_assert_msg(expected[at] == shared->text[at], "expected \"%.200s\", and got \"%.200s\"",
                  expected + line, shared->text + line);
    free(alone->text);
    free(shared->text);
}

void compare_transcripts(transcript *alone, transcript *shared, const axil_ranks *ranks)
{
    compare_pages(&alone->answers, &shared->answers, true);
    compare_pages(&alone->spikes, &shared->spikes, axil_ranks_index(ranks) == 0);
    compare_pages(&alone->samples, &shared->samples, axil_ranks_index(ranks) == 0);
}
