#include "mechanisms/compiler/symbols.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_SLOTS = 100000,
    LARGEST_ARRAY_OF_VALUES = 256, /* Longer ones stay in memory, whatever their indices. */
    STREAM_SLOTS = 7               /* random.c lists them. */
};

static size_t bucket_of(const char *name)
{
    size_t hash = 0;
    for (; *name; name++)
        hash = hash * 31 + (unsigned char)*name;
    return hash % AX_SYMBOL_BUCKETS;
}

ax_symbol *ax_find_symbol(const ax_symbols *symbols, const char *name)
{
    ax_symbol *symbol = symbols->buckets[bucket_of(name)];
    for (; symbol && strcmp(symbol->name, name) != 0; symbol = symbol->same_bucket)
        ax_spend(symbols->unit, 1);
    return symbol;
}

ax_symbol *ax_new_symbol(ax_symbols *symbols, ax_symbol_kind kind, const char *name, ax_place place)
{
    ax_symbol *symbol = AX_SCRATCH(symbols->unit, ax_symbol, 1);
    *symbol = (ax_symbol){.kind = kind, .name = name, .place = place, .index = -1};
    return symbol;
}

ax_symbol *ax_publish_symbol(ax_symbols *symbols, ax_symbol *symbol)
{
    const ax_symbol *other = ax_find_symbol(symbols, symbol->name);
    if (other)
        ax_reject(symbols->unit, symbol->place, "%s is also declared at %s:%d", symbol->name,
                  other->place.source->path, other->place.line);
    ax_symbol **bucket = &symbols->buckets[bucket_of(symbol->name)];
    symbol->same_bucket = *bucket;
    *bucket = symbol;
    AX_APPEND(symbols->unit, symbols->named, symbol);
    return symbol;
}

ax_symbol *ax_give_slots(ax_symbols *symbols, ax_symbol *symbol, int32_t n_elements)
{
    symbol->slot = symbols->owners.count;
    symbol->n_elements = n_elements;
    symbol->is_in_memory = n_elements > LARGEST_ARRAY_OF_VALUES;
    if (ax_slot_count(symbol) > MOST_SLOTS - symbols->owners.count)
        ax_reject(symbols->unit, symbol->place,
                  "the mechanism has over %d variables, counting each element of an array",
                  MOST_SLOTS);
    for (int32_t i = 0; i < ax_slot_count(symbol); i++)
        AX_APPEND(symbols->unit, symbols->owners, symbol);
    return symbol;
}

int32_t ax_new_slot(ax_symbols *symbols, ax_symbol_kind kind)
{
    ax_symbol *symbol = ax_new_symbol(symbols, kind, NULL, symbols->unit->place);
    symbol->is_assigned = true;
    return ax_give_slots(symbols, symbol, 0)->slot;
}

ax_symbol *ax_new_stream(ax_symbols *symbols, const char *name, ax_place place)
{
    ax_symbol *stream = ax_new_symbol(symbols, AX_NAMES_STREAM, name, place);
    stream->is_assigned = true;
    return ax_give_slots(symbols, stream, STREAM_SLOTS);
}

const char *ax_join(ax_unit *unit, const char *first, const char *second)
{
    size_t bytes = strlen(first) + strlen(second) + 1;
    char *text = AX_SCRATCH(unit, char, (int64_t)bytes);
    (void)snprintf(text, bytes, "%s%s", first, second);
    return text;
}

const char *ax_element_name(ax_unit *unit, const ax_symbol *symbol, int32_t element)
{
    char index[16];
    (void)snprintf(index, sizeof index, "[%d]", element);
    return symbol->n_elements > 0 ? ax_join(unit, symbol->name, index) : symbol->name;
}
