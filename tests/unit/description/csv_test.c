/* Spike and edge files, as people save them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "reading.h"

#define EDGES(members)                                                                             \
    MODEL("'populations': {}, 'projections': [{'from': 'a', 'to': 'b', 'target': 's', 'rule': "    \
          "{'file': 't.csv'}" members "}]")

static const char spike_model[] = MODEL("'populations': {'p': {'spikes': 't.csv', 'count': 20}}");

/* Each holds the spikes (0.5 ms, cell 3) and (12.25 ms, cell 10). */
static const char *const dialects[] = {
    "time,cell\n0.5,3\n12.25,10\n",
    "time,cell\r\n0.5,3\r\n12.25,10",
    "time,cell\r0.5,3\r12.25,10\r",
    "\xEF\xBB\xBFtime,cell\n0.5,3\n12.25,10\n",
    "Cell,TIME\n3,0.5\n10,12.25\n",
    "time;cell\n0,5;3\n12,25;10\n",
    "sep=;\ntime;cell\n0.5;3\n12.25;10\n",
    "time\tcell\n0,5\t3\n12,25\t10\n",
    "time|cell\n0.5|3\n12.25|10\n",
    "  time   cell\n   0.5 \t   3 \n 12.25     10\n",
    "\"time\",\"cell\"\n\"0.5\",\" 3\"\n \"12.25\" , 10 \n",
    "\n\ntime,cell,,\n,,,\n0.5,3,,\n \n12.25,10\n\n",
    ",time,cell\n,0.5,3\n,12.25,10\n",
    "Spike time, by cell\n2024\n\"time, cell and so on\",\ntime,cell\n0.5,3\n12.25,10\n",
    "# time, cell\n# 1,2\ncell,time\n3,0.5 # first\n#4,4\n10,12.25\n",
    "# time cell\n5.000000000000000000e-01 3.000000000000000000e+00\n1.225e+01 1.0e+01\n",
    "# time,cell\n# time in ms\n+.5,3.000\n12.250,10.000\n",
    "Time (ms),Cell\n0.5,3\n12.25,1e1\n",
    "\"TIME[ MS ]\";cell\n0,5;3\n12,25;10\n",
    "Time (s) was converted\ncell\ttime (ms)\n3\t0.5\n10\t12.25\n",
    "# time (ms) cell\n0.5 3\n12.25 10\n",
};

START_TEST(dialect_gives_the_same_spikes)
{
    write_scratch_file("t.csv", dialects[_i]);
    reading result = read_valid(spike_model);
    const ax_population_spec *given = result.model.populations;
    ck_assert(given->count == 20 && given->n_spikes == 2);
    ck_assert(given->spikes[0].time_ms == 0.5 && given->spikes[0].cell == 3);
    ck_assert(given->spikes[1].time_ms == 12.25 && given->spikes[1].cell == 10);
    release_reading(&result);
}
END_TEST

static const struct {
    const char *text, *message;
} mistakes[] = {
    {"", "t.csv: has no header"},
    {"1,2\ntime,cell\n3,4\n", "t.csv: has no header"},
    {"title\ntime,cel\n1,2\n", "t.csv:2: unknown column \"cel\"; did you mean \"cell\"?"},
    {"time (s);cell\n1;2\n", "t.csv:1: the column \"time (s)\" states another unit; expected (ms)"},
    {"time (),cell\n", "states another unit"},
    {"time (ms,cell\n", "unknown column \"time (ms\"; did you mean \"time\"?"},
    {"time,cell (from 1)\n1,2\n", "name it \"cell\", and give indices from 0"},
    {"time,time (ms),cell\n", "the column \"time\" appears twice"},
    {"name,time\n1,2\n", "unknown column \"name\"; did you mean \"cell\"?"},
    {"note,time,cell\n", "unknown column \"note\"; remove it"},
    {"Spikes\nt,gid\n\n1,2\n", "t.csv:2: \"t,gid\" is not a header"},
    {"# time,cell\ntime,cell,note\n1,2,x\n", "t.csv:2: unknown column \"note\""},
    {"time\n1\n", "t.csv:1: the column \"cell\" is missing"},
    {"time,cell,Time\n", "the column \"time\" appears twice"},
    {",time,cell\n0,1,2\n", "without row labels"},
    {"time,cell\n0,5,3\n", "t.csv:2: column 3 holds \"3\", but has no name"},
    {"time,cell\n\n1\n", "t.csv:3: cell is missing"},
    {"time\tcell\n\t1\n", "t.csv:2: time is missing"},
    {"time,cell\r\n1,2\r\nnan,2\r\n", "t.csv:3: time is \"nan\""},
    {"time,cell\n1e999,2\n", "time is \"1e999\""},
    {"time,cell\n#N/A,2\n", "time is \"#N/A\""},
    {"time,cell\n#DIV/0!,2\n", "time is \"#DIV/0!\""},
    {"time,cell\n\"1,2\n", "time is \"\"1,2\""},
    {"time,cell\n-1,2\n", "time is \"-1\"; expected zero or more"},
    {"time,cell\n1,-2\n", "cell is \"-2\"; expected a whole number"},
    {"time,cell\n1,2.5\n", "cell is \"2.5\"; expected a whole number"},
    {"time,cell\n1,4294967297\n", "expected a whole number"},
    {"time,cell\n1,2\n1,20\n", "t.csv:3: cell is 20, but the population's \"count\" is 20"},
    {"time,cell\n\"1,234\",2\n", "expected a decimal point"},
    {"time;cell\n1;1.000\n", "without a thousands separator"},
    {"time;cell\n0,5;1\n1.234;1\n", "t.csv:3: time is \"1.234\", but line 2 has ','"},
};

START_TEST(mistake_is_named)
{
    write_scratch_file("t.csv", mistakes[_i].text);
    assert_refused(spike_model, mistakes[_i].message);
    assert_refused(spike_model, "m.json: populations.p.spikes: ");
}
END_TEST

#define WAVE                                                                                       \
    MODEL("'populations': {}, 'stimuli': [{'to': 'p', 'field': [1, 0, 0], 'play': {'file': "       \
          "'t.csv'}}]")
#define TRANSFER                                                                                   \
    MODEL("'populations': {}, 'stimuli': [{'to': 'p', 'play': 1, 'transfer': {'file': 't.csv'}}]")
#define POSITIONS MODEL("'populations': {'p': {'cell': 'c', 'positions': {'file': 't.csv'}}}")
#define JUNCTIONS                                                                                  \
    MODEL("'populations': {}, 'junctions': [{'from': 'a', 'to': 'a', 'at': 'soma(0.5)', 'rule': "  \
          "{'file': 't.csv'}}]")

static const struct {
    const char *model, *text, *message; /* No message if the file is valid. */
} other_tables[] = {
    {WAVE, "Time (ms),Value\n0,1\n", NULL},
    {WAVE, "Time (ms),Current (nA)\n0,1\n",
     "t.csv:1: unknown column \"Current (nA)\"; did you mean \"value\"?"},
    {WAVE, "time,value (pA)\n0,1\n", "states a unit that cannot be checked; name it \"value\""},
    {EDGES(", 'weight': 1"), "source,cell,delay (ms)\n0,1,2\n", NULL},
    {POSITIONS, "x (\xC2\xB5m),y (\xCE\xBCm),z (\xB5m)\n0,1,2\n", NULL},
    {POSITIONS, "x (um),y (um),z (mm)\n0,1,2\n", "\"z (mm)\" states another unit; expected (um)"},
    {JUNCTIONS, "source,cell,conductance (uS)\n0,1,2\n", NULL},
    {JUNCTIONS, "source,cell,conductance (nS)\n0,1,2\n", "expected (uS)"},
    {TRANSFER, "2024\nValue (mV)\n1\n", NULL},
    {TRANSFER, "value\n1\nvalue\n2\n", "t.csv:3: value is \"value\""},
    {TRANSFER, "value\n1,5\n", "if that is a decimal comma, write a point"},
};

START_TEST(each_table_checks_its_header)
{
    write_scratch_file("t.csv", other_tables[_i].text);
    if (other_tables[_i].message) {
        assert_refused(other_tables[_i].model, other_tables[_i].message);
        return;
    }
    reading result = read_valid(other_tables[_i].model);
    release_reading(&result);
}
END_TEST

START_TEST(projection_supplies_what_the_file_lacks)
{
    write_scratch_file("t.csv", "source,cell\n\n4,5\n");
    assert_refused(EDGES(", 'weight': 2"), "projections[0].delay: is missing");
    reading result = read_valid(EDGES(", 'weight': 2, 'delay': 3"));
    const ax_projection_spec *projection = result.model.projections;
    const ax_edge_table *edges = &projection->edges;
    ck_assert(projection->rule == AX_RULE_EDGES && edges->count == 1 && edges->line[0] == 3);
    ck_assert(edges->source[0] == 4 && edges->cell[0] == 5);
    ck_assert(!edges->site && !edges->weight && !edges->delay_ms);
    ck_assert(projection->weight == 2 && projection->delay_ms == 3);
    release_reading(&result);
}
END_TEST

START_TEST(what_has_no_effect_is_a_warning)
{
    write_scratch_file("t.csv", "source,cell,weight,delay\n");
    reading result = read_valid(EDGES(", 'weight': 2"));
    ck_assert_int_eq(result.model.projections[0].edges.count, 0);
    ck_assert(isnan(result.model.projections[0].delay_ms));
    ck_assert_int_eq(result.warnings.count, 2);
    assert_contains(result.warnings.messages[0], "a header but no rows");
    assert_contains(result.warnings.messages[1], "projections[0].weight: has no effect");
    release_reading(&result);
}
END_TEST

START_TEST(printed_edges_read_back_exactly)
{
    enum { N_ROWS = 20000 };
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    ck_assert_ptr_nonnull(stream);
    (void)fputs("delay,site,weight,cell,source\n", stream);
    for (int i = 0; i < N_ROWS; i++)
        (void)fprintf(stream, "%.3f,%d,%.17g,%d,%d\n", i / 1000.0, i % 7, sin(i), i, INT32_MAX - i);
    ck_assert_int_eq(fclose(stream), 0);
    write_scratch_file("t.csv", text);
    free(text);

    reading result = read_valid(EDGES(""));
    const ax_edge_table *edges = &result.model.projections[0].edges;
    ck_assert_int_eq(edges->count, N_ROWS);
    int n_exact = 0;
    for (int i = 0; i < N_ROWS; i++)
        n_exact += edges->delay_ms[i] == i / 1000.0 && edges->site[i] == i % 7 &&
                   edges->weight[i] == sin(i) && edges->cell[i] == i &&
                   edges->source[i] == INT32_MAX - i && edges->line[i] == i + 2;
    ck_assert_int_eq(n_exact, N_ROWS);
    release_reading(&result);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("csv");
    TCase *tests = add_case(suite, "tables");
    tcase_add_loop_test(tests, dialect_gives_the_same_spikes, 0, AX_COUNT_OF(dialects));
    tcase_add_loop_test(tests, mistake_is_named, 0, AX_COUNT_OF(mistakes));
    tcase_add_loop_test(tests, each_table_checks_its_header, 0, AX_COUNT_OF(other_tables));
    tcase_add_test(tests, projection_supplies_what_the_file_lacks);
    tcase_add_test(tests, what_has_no_effect_is_a_warning);
    tcase_add_test(tests, printed_edges_read_back_exactly);
    return suite;
}
