/* Each mistake in a model file gets a message with its place and cause. */
#include "reading.h"

#define RUN(members) "{'format': 1, 'run': {" members "}, 'populations': {}}"
#define GLOBAL(value) MODEL("'globals': {'m': {'f': " value "}}")
#define CELL(members) MODEL("'cells': {'c': {" members "}}")
#define SHAPE(members) CELL("'morphology': {" members "}")
#define SECTION(members) SHAPE("'sections': [{" members "}]")
#define POINTS(points) SECTION("'name': 'a', 'points': [[0, 0, 0, 1]" points "]")
#define CYLINDERS(members) SECTION("'name': 'a', 'length': 5, " members)
#define PAINT(members) CELL("'morphology': {'file': 'a.swc'}, 'paint': [{" members "}]")
#define PLACE(members) CELL("'morphology': {'file': 'a.swc'}, 'place': {'x': {" members "}}")
#define SITE(text) PLACE("'threshold': 0, 'at': '" text "'")
#define POPULATION(members) MODEL("'populations': {'p': {" members "}}")
#define NETWORK(members) MODEL("'populations': {}, " members)
#define PROJECTION(members)                                                                        \
    NETWORK("'projections': [{'from': 'a', 'to': 'b', 'target': 's', " members "}]")
#define RECORD(members) NETWORK("'record': {'r': {'population': 'p', " members "}}")

static const struct {
    const char *text, *message;
} mistakes[] = {
    {"", "m.json:1:1: not valid JSON: it is empty"},
    {"{\n 'a': 1\n 'b': 2}", "m.json:3:2: not valid JSON"},
    {"{\r\n'a': 1,\r\n}", "m.json:3:1: not valid JSON: a comma may not"},
    {"{\r'\xC2\xB5': ?}", "m.json:2:6: not valid JSON"},
    {"{'a': [1", "ends too early"},
    {"{} {}", "m.json:1:4: not valid JSON"},
    {"{ // note\n}", "comments are not allowed"},
    {"{`a`: 1}", "strings need double quotes"},
    {"{'a': `b`}", "strings need double quotes"},
    {"{'a': 'C:\\cells'}", "write a backslash as"},
    {"{'a': 'one\ttwo'}", "1:11: not valid JSON: a string holds a bad escape, a tab"},
    {"{'\xC2\xB5': 1,}", "a comma may not come before"},
    {"{'a': '\xB5m'}", "not UTF-8"},
    {"{'a\\u0000b': 1}", "may not hold \\u0000"},
    {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1",
     "m.json:1:33: lists and objects are nested too deeply; the limit is 32 levels"},
    {"{\xE2\x80\x9Crun\xE2\x80\x9D: 1}", "m.json:1:2: not valid JSON: this quote is curly"},
    {"{'a':\xC2\xA0 1}", "m.json:1:6: not valid JSON: this is a no-break space"},
    {"{'dt': 0,025}", "m.json:1:10: not valid JSON: a number may not hold a comma"},
    {"{'run': {\n'dt': 1,\n'x': {'dt': 1},\n 'dt' : 2}}",
     "m.json:4:2: duplicate key \"dt\"; it is first given on line 2"},
    {"{'a': 1, '\\u0061': 2}", "duplicate key \"a\""},
    {"[1]", "m.json: is [1]; expected an object"},
    {"null", "m.json: is null; expected an object"},

    {"{}", "m.json: format: is missing"},
    {"{'format': 2, 'new': 1}", "format: is 2; expected 1"},
    {"{'Format': 1}", "Format: unknown key; did you mean \"format\"?"},
    {"{'format': 1}", "run: is missing"},
    {MODEL("'cells': {}"), "populations: is missing"},
    {MODEL("'mechanisms': 'mod'"), "mechanisms: is \"mod\"; expected a list"},
    {MODEL("'mechanisms': ['']"), "mechanisms[0]: is \"\"; expected a file's path"},
    {MODEL("'globals': {'q_hh': 3}"), "globals.q_hh: is 3; expected a mechanism's globals"},
    {GLOBAL("'diam'"), "globals.m.f: is \"diam\"; expected a finite number"},
    {GLOBAL("[]"), "globals.m.f: is []; expected a list of at least one number"},
    {GLOBAL("{'x': [1]}"), "globals.m.f.y: is missing"},
    {GLOBAL("{'x': [1, 2], 'y': [1]}"), "f.y: has 1 numbers, but \"x\" has 2"},
    {GLOBAL("{'x': [1, 1], 'y': [1, 2]}"), "f.x[1]: is 1; expected more than"},
    {MODEL("'cells': []"), "cells: is []; expected an object"},
    {NETWORK("'projections': {}"), "projections: is {}; expected a list"},

    {RUN(""), "run.tstop: is missing"},
    {RUN("'tsop': 1"), "run.tsop: unknown key; did you mean \"tstop\"?"},
    {RUN("'tstop': -1"), "run.tstop: is -1; expected a finite number, zero or more"},
    {RUN("'tstop': NaN"), "run.tstop: is NaN"},
    {RUN("'tstop': Infinity"), "run.tstop: is Infinity"},
    {RUN("'tstop': 1e999"), "run.tstop: is 1e999"},
    {RUN("'tstop': 100000000000000000000000"), "too many digits"},
    {RUN("'tstop': '1'"), "run.tstop: is \"1\""},
    {RUN("'tstop': true"), "run.tstop: is true"},
    {RUN("'tstop': 1, 'dt': null"), "run.dt: is null"},
    {RUN("'tstop': 1, 'dt': 0"), "run.dt: is 0; expected a finite, positive number"},
    {RUN("'tstop': 1, 'sample': 0"), "run.sample: is 0"},
    {RUN("'tstop': 1, 'celsius': -300"), "above -273.15"},
    {RUN("'tstop': 1, 'v_limit': 50"), "is -65 mV, which is beyond the \"v_limit\" of 50 mV"},
    {RUN("'tstop': 1, 'method': 'euler'"), "is \"euler\"; expected \"backward-euler\" or"},
    {RUN("'tstop': 1, 'tables': 1"), "run.tables: is 1; expected true or false"},
    {RUN("'tstop': 1, 'self_event_room': 0"), "run.self_event_room: is 0"},
    {RUN("'tstop': 1, 'seed': -1"), "run.seed: is -1"},
    {RUN("'tstop': 1, 'seed': 9223372036854775808"), "run.seed: is 9223372036854775808"},

    {MODEL("'cells': {'a.b': {}}"), "cells: the name \"a.b\" holds '.'"},
    {MODEL("'populations': {'a[0]': {}}"), "populations: the name \"a[0]\" holds '['"},
    {MODEL("'cells': {'': {}}"), "may not be empty"},
    {MODEL("'cells': {'a\\nb': {}}"), "control character"},
    {CELL(""), "cells.c.morphology: is missing"},
    {CELL("'place': {'x': {'mechanism': 'm', 'at': 'a(0)'}}"), "cells.c.morphology: is missing"},
    {CELL("'paint': [{'on': 'all'}], 'place': {'x': {'mechanism': 'm'}}"),
     "morphology: is missing"},
    {SHAPE("'sections': []"), "needs a \"file\" or"},
    {SHAPE("'file': ''"), "expected a file's path"},
    {SHAPE("'drop': 'axon'"), "drop: removes regions of a \"file\", but there is none"},
    {SHAPE("'file': 'a', 'segments': 5"), "segments: is 5; expected one rule"},
    {SHAPE("'file': 'a', 'segments': {'chunk': 1, 'd_lambda': 1}"), "expected one rule"},
    {SHAPE("'file': 'a', 'segments': {'dlambda': 1}"), "did you mean \"d_lambda\"?"},
    {SHAPE("'file': 'a', 'segments': {'chunk': 0}"), "segments.chunk: is 0"},
    {SECTION("'name': 'all'"), "the whole cell"},
    {SECTION("'name': 'a.b'"), "sections[0].name: is \"a.b\""},
    {SECTION("'name': 'a', 'length': 0"), "sections[0].length: is 0"},
    {SECTION("'name': 'a', 'length': 1, 'diameter': [1]"), "a list of two"},
    {SECTION("'name': 'a', 'length': 1, 'diameter': [1, -1]"), "diameter[1]: is -1"},
    {SECTION("'name': 'a', 'length': 1, 'diameter': 1, 'segments': 0"), "from 1 to 32767"},

    {POINTS(""), "points: is [[0,0,0,1]]; expected a list of at least two points"},
    {POINTS(", [1, 2, 3]"), "points[1]: is [1,2,3]; expected a list of four numbers"},
    {POINTS(", [1, 2, 3, -1]"), "points[1][3]: is -1; expected a finite number, zero or more"},
    {POINTS(", [1e39, 2, 3, 1]"), "points[1][0]: is 1e39; expected a number that fits"},
    {CYLINDERS("'points': []"), "has both \"points\" and \"length\""},
    {SECTION("'name': 'a', 'points': [], 'diameter': 1"), "has both \"points\" and \"diameter\""},
    {SECTION("'name': 'a', 'points': [], 'diameters': [1]"), "both \"points\" and \"diameters\""},
    {CYLINDERS("'diameters': [1], 'diameter': 1"), "has both \"diameter\" and \"diameters\""},
    {CYLINDERS("'diameters': []"), "diameters: is []; expected a list of 1 to 32767 numbers"},
    {CYLINDERS("'diameters': [1, 0]"), "diameters[1]: is 0; expected a finite, positive number"},
    {CYLINDERS("'diameters': [1, 2], 'segments': 3"), "has 2 numbers, but \"segments\" is 3"},
    {PAINT("'on': 'all', 'cm': {'each': 1}"), "cm.each: is 1; expected a list of numbers"},
    {PAINT("'on': 'all', 'cm': {'eahc': [1]}"), "unknown key; did you mean \"each\"?"},
    {PAINT("'on': 'all', 'ions': {'ek': {'each': [1, 'a']}}"), "ek.each[1]: is \"a\""},
    {CELL("'morphology': {'file': 'a.swc', 'segments': {'d_lambda': 0.1}}, "
          "'paint': [{'on': 'all', 'cm': {'each': [1]}}]"),
     "cm: has a value for each segment, but \"d_lambda\""},
    {PAINT("'cm': 1"), "cells.c.paint[0].on: is missing"},
    {PAINT("'on': []"), "at least one entry"},
    {PAINT("'on': ['soma', 'dend(0.5)']"), "on[1]: is \"dend(0.5)\"; expected a region"},
    {PAINT("'on': 'all', 'ra': 1"), "did you mean \"Ra\"?"},
    {PAINT("'on': 'all', 'Ra': 0"), "Ra: is 0"},
    {PAINT("'on': 'all', 'Ra': '2*diam'"), "Ra cannot be a formula"},
    {PAINT("'on': 'all', 'cm': '2*'"), "cells.c.paint[0].cm: "},
    {PAINT("'on': 'all', 'cm': '1,5'"), "cells.c.paint[0].cm: "},
    {PAINT("'on': 'all', 'ions': {'ek': 'distanse'}"), "distanse"},
    {PAINT("'on': 'all', 'ions': {'ek': [1]}"), "ions.ek: is [1]"},
    {PAINT("'on': 'all', 'insert': {'m': {'a': [1, 'diam']}}"), "insert.m.a[1]: is \"diam\""},
    {PAINT("'on': 'all', 'insert': {'m': {'p': {'site': 1}}}"), "there is no \"of\""},
    {PAINT("'on': 'all', 'insert': {'m': {'p': {'cell': 1}}}"), "p.cell: unknown key"},
    {CELL("'morphology': {'file': 'a', 'segments': {'d_lambda': 0.1}}, "
          "'paint': [{'on': 'all', 'cm': 'diam'}]"),
     "paint[0].cm: is a formula, but \"d_lambda\""},
    {PAINT("'on': 'all', 'insert': ['hh']"), "such as {\"hh\": {}}"},
    {PAINT("'on': 'all', 'insert': {'hh': null}"), "insert.hh: is null; expected an object"},

    {PLACE("'at': 'soma(0.5)'"), "place.x: needs either \"mechanism\" or \"threshold\""},
    {PLACE("'mechanism': 'm', 'threshold': 0"), "has both \"mechanism\" and \"threshold\""},
    {PLACE("'set': {}, 'threshold': 0"), "has both \"set\" and \"threshold\""},
    {PLACE("'threshold': 0, 'at': ['a(0)', 'a(1)']"), "has 2 sites, but a detector has one"},
    {PLACE("'threshold': 0, 'at': {'spread': 'all', 'count': 3}"), "has 3 sites"},
    {PLACE("'mechanism': 'm', 'at': {'spread': 'all', 'count': 0}"), "at.count: is 0"},
    {PLACE("'mechanism': 'm', 'at': 'a(0)', 'set': {'e': NaN}"), "set.e: is NaN"},
    {PLACE("'mechanism': 'm', 'set': {'e': 'diam'}"), "set.e: is \"diam\""},
    {PLACE("'threshold': 0"), "place.x.at: is missing"},
    {SITE("soma"), "expected a site"},
    {SITE("soma(0.5"), "expected a site"},
    {SITE("soma(0.5)x"), "expected a site"},
    {SITE("soma()"), "expected a site"},
    {SITE("soma(nan)"), "expected a site"},
    {SITE("dend[-1](0)"), "expected a site"},
    {SITE("dend[99999999999](0)"), "expected a site"},
    {SITE("soma(1.01)"), "a position from 0 to 1"},

    {POPULATION("'count': 1"), "populations.p: needs one of \"cell\", \"spikes\", \"poisson\""},
    {POPULATION("'cell': 'c', 'spikes': []"), "has both"},
    {POPULATION("'cell': []"), "at least one entry"},
    {POPULATION("'cell': 'c', 'count': 2.5"), "count: is 2.5; expected a whole number"},
    {POPULATION("'cell': 'c', 'count': -1"), "count: is -1"},
    {POPULATION("'cell': 'c', 'count': 3e9"), "to 2147483647"},
    {POPULATION("'spikes': 1"), "a list of spike trains"},
    {POPULATION("'spikes': [1, 2]"), "spikes[0]: is 1; expected a list of times"},
    {POPULATION("'spikes': [[], [1, -2]]"), "spikes[1][1]: is -2"},
    {POPULATION("'spikes': [[1]], 'count': 2"), "the number of trains in \"spikes\" is 1"},
    {POPULATION("'spikes': 'absent.csv'"), "absent.csv: cannot open"},

    {PROJECTION("'rule': 'one-to-one'"), "projections[0].rule: is \"one-to-one\"; expected"},
    {PROJECTION("'rule': {'shift': 1, 'file': 'a'}"), "has both"},
    {PROJECTION("'rule': {'shift': 0.5}"), "rule.shift: is 0.5"},
    {PROJECTION("'rule': 'all', 'delay': 1"), "weight: is missing"},
    {PROJECTION("'rule': 'all', 'weight': 1, 'delay': -1"), "delay: is -1"},

    {NETWORK("'record': {'time': {}}"), "record.time: \"time\" is the first column"},
    {RECORD("'at': 'a(0)', 'of': 's'"), "has both \"at\" and \"of\""},
    {RECORD("'at': 'a(0)', 'site': 0"), "has both \"at\" and \"site\""},
    {RECORD("'of': 's'"), "record.r.variable: is missing"},
};

START_TEST(mistake_is_named)
{
    assert_refused(mistakes[_i].text, mistakes[_i].message);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("description errors");
    tcase_add_loop_test(add_case(suite, "mistakes"), mistake_is_named, 0, AX_COUNT_OF(mistakes));
    return suite;
}
