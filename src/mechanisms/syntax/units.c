/* A unit is a number and then words: "10000 coulomb", "k-mole", "milliamp/cm2". A dash or a blank
 * multiplies, a digit is a power, and every word after a slash divides.
 *
 * Factors are applied one by one from the left, which gives NEURON's roundings. */
#include "mechanisms/syntax/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"
#include "support/text.h"

enum { LONGEST_WORD = 64, HIGHEST_POWER = 1000 };

static const char *const base_units[AX_N_BASE_UNITS] = {"m", "kg", "sec", "coul", "K"};

static const struct {
    const char *name;
    double factor;
} prefixes[] = {{"atto", 1e-18}, {"femto", 1e-15}, {"pico", 1e-12}, {"nano", 1e-9},
                {"micro", 1e-6}, {"milli", 1e-3},  {"centi", 1e-2}, {"deci", 1e-1},
                {"deka", 1e1},   {"hecta", 1e2},   {"hecto", 1e2},  {"kilo", 1e3},
                {"mega", 1e6},   {"meg", 1e6},     {"giga", 1e9},   {"tera", 1e12}};

/* Each is a factor times a unit, under one or more names. A mole is a plain number. */
static const struct {
    const char *names;
    double factor;
    const char *unit;
} derived_units[] = {{"pi", 3.14159265358979323846, ""},
                     {"% percent", 0.01, ""},
                     {"mole avogadro", 6.02214076e23, ""},
                     {"e", 1.602176634e-19, "coul"},
                     {"k boltzmann", 1.380649e-23, "joule/K"},
                     {"planck", 6.62607015e-34, "joule-sec"},
                     {"c", 299792458, "m/sec"},
                     {"g", 9.80665, "m/sec2"},
                     {"two", 2, ""},
                     {"hbar", 1, "planck/two-pi"},
                     {"faraday", 1, "e-mole"},
                     {"R gasconstant", 1, "k-mole"},
                     {"radian", 0.5, "/pi"},
                     {"degree", 1.0 / 180, "pi-radian"},

                     {"s second", 1, "sec"},
                     {"ms", 1e-3, "sec"},
                     {"us", 1e-6, "sec"},
                     {"ns", 1e-9, "sec"},
                     {"min minute", 60, "sec"},
                     {"hr hour", 3600, "sec"},
                     {"day", 86400, "sec"},
                     {"Hz hz hertz", 1, "/sec"},
                     {"kHz khz", 1e3, "/sec"},

                     {"meter metre", 1, "m"},
                     {"km", 1e3, "m"},
                     {"cm", 1e-2, "m"},
                     {"mm", 1e-3, "m"},
                     {"um micron", 1e-6, "m"},
                     {"nm", 1e-9, "m"},
                     {"angstrom", 1, "decinanometer"},
                     {"in inch", 2.54, "cm"},
                     {"ft foot feet", 12, "inch"},
                     {"cc", 1, "cm3"},
                     {"liter litre", 1, "kilocc"},
                     {"ml", 1, "milliliter"},
                     {"molar", 1, "/liter"},
                     {"mM", 1, "millimolar"},
                     {"uM", 1, "micromolar"},
                     {"nM", 1, "nanomolar"},

                     {"gm gram", 1e-3, "kg"},
                     {"mg", 1, "milligram"},
                     {"N nt newton", 1, "kg-m/sec2"},
                     {"dyne", 1, "cm-gram/sec2"},
                     {"pascal", 1, "newton/m2"},
                     {"bar", 1e5, "pascal"},
                     {"atm atmosphere", 101325, "pascal"},
                     {"J joule", 1, "newton-m"},
                     {"erg", 1, "cm2-gram/sec2"},
                     {"cal calorie", 4.1868, "joule"},
                     {"kcal", 1, "kilocal"},
                     {"eV ev electronvolt", 1, "e-volt"},
                     {"watt", 1, "joule/sec"},
                     {"degC kelvin", 1, "K"},

                     {"C coulomb", 1, "coul"},
                     {"amp ampere", 1, "coul/sec"},
                     {"mA", 1e-3, "amp"},
                     {"uA", 1e-6, "amp"},
                     {"nA", 1e-9, "amp"},
                     {"pA", 1e-12, "amp"},
                     {"V volt", 1, "watt/amp"},
                     {"mV", 1e-3, "volt"},
                     {"ohm", 1, "volt/amp"},
                     {"kilohm", 1e3, "ohm"},
                     {"S mho siemens", 1, "/ohm"},
                     {"mS", 1e-3, "siemens"},
                     {"uS", 1e-6, "siemens"},
                     {"nS", 1e-9, "siemens"},
                     {"pS", 1e-12, "siemens"},
                     {"farad", 1, "coul/volt"},
                     {"uF", 1e-6, "farad"},
                     {"nF", 1e-9, "farad"},
                     {"pF pf", 1e-12, "farad"},
                     {"henry", 1, "sec2/farad"},
                     {"weber", 1, "volt-sec"},
                     {"tesla", 1, "weber/m2"}};

static ax_quantity apply_words(double factor, const char *text, const ax_unit_definition *own);

static bool is_word(const char *name, const char *word, size_t length)
{
    return strncmp(name, word, length) == 0 && name[length] == '\0';
}

static bool is_among(const char *names, const char *word, size_t length)
{
    while (*names) {
        size_t name_length = strcspn(names, " ");
        if (name_length == length && strncmp(names, word, length) == 0)
            return true;
        names += name_length + (names[name_length] == ' ');
    }
    return false;
}

static bool find_exactly(const char *word, size_t length, const ax_unit_definition *own,
                         ax_quantity *found)
{
    *found = (ax_quantity){.factor = 1};
    if (length == 0)
        return true;
    for (; own; own = own->next) {
        if (is_word(own->name, word, length)) {
            *found = own->meaning;
            return true;
        }
    }
    for (int i = 0; i < AX_N_BASE_UNITS; i++) {
        if (is_word(base_units[i], word, length)) {
            found->powers[i] = 1;
            return true;
        }
    }
    for (int i = 0; i < AX_COUNT_OF(derived_units); i++) {
        if (is_among(derived_units[i].names, word, length)) {
            *found = apply_words(derived_units[i].factor, derived_units[i].unit, NULL);
            return true;
        }
    }
    return false;
}

static size_t take_prefix(const char *word, size_t length, double *scale)
{
    for (int i = 0; i < AX_COUNT_OF(prefixes); i++) {
        size_t prefix_length = strlen(prefixes[i].name);
        if (prefix_length <= length && strncmp(prefixes[i].name, word, prefix_length) == 0) {
            *scale *= prefixes[i].factor;
            return prefix_length;
        }
    }
    return 0;
}

/* word = PREFIX* NAME? "s"* */
static ax_quantity meaning_of(const char *word, size_t length, const ax_unit_definition *own)
{
    const ax_quantity unknown = {1, {0}, word, (int)AX_MIN(length, LONGEST_WORD)};
    if (length > LONGEST_WORD)
        return unknown;
    ax_quantity found;
    double scale = 1;
    while (!find_exactly(word, length, own, &found)) {
        size_t taken = take_prefix(word, length, &scale);
        if (taken == 0 && (length == 1 || word[length - 1] != 's'))
            return unknown;
        word += taken;
        length -= taken > 0 ? taken : 1;
    }
    found.factor *= scale;
    return found;
}

static void apply(ax_quantity *total, const ax_quantity *term, bool divides)
{
    total->factor = divides ? total->factor / term->factor : total->factor * term->factor;
    for (int i = 0; i < AX_N_BASE_UNITS; i++) {
        total->powers[i] += divides ? -term->powers[i] : term->powers[i];
        /* Definitions in terms of each other could overflow the int. */
        if (abs(total->powers[i]) > HIGHEST_POWER) {
            total->powers[i] = 0;
            total->factor = INFINITY;
        }
    }
}

static ax_quantity apply_words(double factor, const char *text, const ax_unit_definition *own)
{
    ax_quantity total = {.factor = factor};
    bool divides = false;
    while (*text) {
        size_t length = strcspn(text, "123456789-/ \t");
        char after = text[length];
        ax_quantity term = meaning_of(text, length, own);
        if (term.unknown)
            return term;
        for (int power = after >= '2' && after <= '9' ? after - '0' : 1; power > 0; power--)
            apply(&total, &term, divides);
        divides = divides || after == '/';
        text += length + (after != '\0');
    }
    return total;
}

/* number = DIGITS_AND_POINT (("+" | "-") DIGITS)?, where 1.5-3 is 0.0015. Zero if there is none. */
static double take_number(const char **cursor)
{
    const char *text = *cursor + strspn(*cursor, " \t");
    size_t mantissa = strspn(text, "0123456789."), exponent = 0;
    if (text[mantissa] == '+' || text[mantissa] == '-')
        exponent = 1 + strspn(text + mantissa + 1, "0123456789");
    *cursor = text + mantissa + exponent;
    if (mantissa == 0)
        return 0;
    char spelt[2 * LONGEST_WORD];
    int length = snprintf(spelt, sizeof spelt, "%.*se%.*s", (int)mantissa, text,
                          exponent > 1 ? (int)exponent : 1, exponent > 1 ? text + mantissa : "0");
    double number = 0;
    bool is_valid =
        length < (int)sizeof spelt && ax_parse_number(spelt, spelt + length, false, &number);
    return is_valid ? number : NAN;
}

/* unit = (number ("|" number)?)? words, where 1|3 is a third */
ax_quantity ax_evaluate_unit(const char *text, const ax_unit_definition *own)
{
    double factor = take_number(&text);
    if (*text == '|') {
        text++;
        factor /= take_number(&text);
    }
    return apply_words(factor == 0 ? 1 : factor, text, own);
}
