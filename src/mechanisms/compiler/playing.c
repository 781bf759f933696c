#include "mechanisms/compiler/playing.h"

#include <string.h>

#include "mechanisms/compiler/functions.h"

static bool names(const ax_play *play, const ax_parameter *parameter)
{
    return strcmp(play->parameter, parameter->name) == 0 ||
           (parameter->alias && strcmp(play->parameter, parameter->alias) == 0);
}

static void add_settings(ax_symbols *symbols, const ax_played_parameter *played)
{
    ax_parameter *parameter = &symbols->parameters.items[played->symbol->index];
    parameter->first_wave_setting = symbols->parameters.count;
    parameter->has_noise = played->has_noise;
    for (int k = 0, count = ax_count_wave_settings(parameter); k < count; k++)
        AX_APPEND(symbols->unit, symbols->parameters,
                  (ax_parameter){.name = "waveform",
                                 .role = AX_WAVE_SETTING,
                                 .default_value = k == AX_NOISE_TAU});
}

static void declare_play(ax_symbols *symbols, ax_played_parameter played)
{
    const ax_symbol *symbol = played.symbol;
    add_settings(symbols, &played);
    ax_symbol *shown = ax_new_symbol(symbols, AX_NAMES_VARIABLE,
                                     symbols->parameters.items[symbol->index].name, symbol->place);
    shown->unit = symbol->unit;
    shown->is_range = shown->is_assigned = true;
    shown->shows = symbol;
    played.shown = ax_give_slots(symbols, shown, 0)->slot;
    if (played.has_noise) {
        played.coloured = ax_new_slot(symbols, AX_NAMES_VARIABLE);
        played.white = ax_new_slot(symbols, AX_NAMES_VARIABLE);
        played.last_draw = ax_new_slot(symbols, AX_NAMES_VARIABLE);
    }
    AX_APPEND(symbols->unit, symbols->played, played);
}

void ax_declare_plays(ax_symbols *symbols)
{
    ax_compile_options options = symbols->unit->options;
    for (int32_t i = 0; options.n_plays > 0 && i < symbols->named.count; i++) {
        const ax_symbol *symbol = symbols->named.items[i];
        if (symbol->kind != AX_NAMES_VARIABLE || symbol->index < 0 || symbol->is_global ||
            symbol->is_assigned || symbol->n_elements > 0)
            continue;
        ax_played_parameter played = {0};
        for (const ax_play *play = options.plays; play < options.plays + options.n_plays; play++) {
            if (names(play, &symbols->parameters.items[symbol->index])) {
                played.symbol = symbol;
                played.has_noise |= play->has_noise;
            }
        }
        if (played.symbol)
            declare_play(symbols, played);
    }
}

bool ax_plays_in(const ax_symbols *symbols, ax_phase phase)
{
    for (int32_t i = 0; i < symbols->played.count; i++)
        if (phase == AX_BEFORE_STEP ||
            (phase == AX_BEFORE_CURRENTS && symbols->played.items[i].has_noise))
            return true;
    return false;
}

static ax_id setting_of(ax_lowering *l, const ax_played_parameter *played, ax_wave_setting which)
{
    int32_t first = l->symbols->parameters.items[played->symbol->index].first_wave_setting;
    return ax_leaf(l->graph, AX_OP_PARAMETER, first + (int32_t)which);
}

/* A normal number with this deviation. Nothing is drawn where that is zero, or the count is -1. */
static ax_id draw(ax_lowering *l, const ax_played_parameter *played, const char *kind, ax_id count,
                  ax_id deviation)
{
    ax_graph *graph = l->graph;
    ax_id none = ax_number(graph, -1);
    count = AX_MAKE(graph, SELECT, ax_below(graph, AX_ZERO, deviation), count, none);
    const char *stream = ax_join(l->unit, kind, played->symbol->name);
    return ax_times(graph, deviation, ax_normal_of(l, stream, count));
}

static ax_id white_deviation(ax_lowering *l, const ax_played_parameter *played)
{
    ax_id root = AX_MAKE(l->graph, SQRT, ax_leaf(l->graph, AX_OP_WHOLE_DT, 0));
    return ax_over(l->graph, setting_of(l, played, AX_WHITE_INTENSITY), root);
}

static void start_noise(ax_lowering *l, const ax_played_parameter *played)
{
    l->values[played->coloured] =
        draw(l, played, " noise ", AX_ZERO, setting_of(l, played, AX_NOISE_SD));
    l->values[played->white] = draw(l, played, " white ", AX_ZERO, white_deviation(l, played));
}

/* Draws are numbered by the step, so exact timing's pieces of one step share theirs. */
static void advance_noise(ax_lowering *l, const ax_played_parameter *played)
{
    ax_graph *graph = l->graph;
    ax_id dt = ax_leaf(graph, AX_OP_WHOLE_DT, 0), *values = l->values;
    ax_id steps_back = AX_MAKE(graph, NEGATE, ax_over(graph, values[l->symbols->time->slot], dt));
    ax_id step = AX_MAKE(graph, NEGATE, AX_MAKE(graph, FLOOR, steps_back));
    ax_id is_new = ax_below(graph, values[played->last_draw], step);
    ax_id count = AX_MAKE(graph, SELECT, is_new, step, ax_number(graph, -1));
    values[played->last_draw] = step;

    ax_id rate = ax_over(graph, dt, setting_of(l, played, AX_NOISE_TAU));
    ax_id decay = AX_MAKE(graph, EXP, AX_MAKE(graph, NEGATE, rate));
    ax_id renewal = AX_MAKE(graph, SQRT, ax_minus(graph, AX_ONE, ax_times(graph, decay, decay)));
    ax_id kick = draw(l, played, " noise ", count,
                      ax_times(graph, setting_of(l, played, AX_NOISE_SD), renewal));
    ax_id coloured = ax_plus(graph, ax_times(graph, decay, values[played->coloured]), kick);
    ax_id white = draw(l, played, " white ", count, white_deviation(l, played));
    values[played->coloured] = AX_MAKE(graph, SELECT, is_new, coloured, values[played->coloured]);
    values[played->white] = AX_MAKE(graph, SELECT, is_new, white, values[played->white]);
}

/* When a waveform is read, and the span over which its pulses are averaged. */
typedef struct reading {
    ax_id time, from, length;
} reading;

/* The last end of a step before `time` and so many steps. It has none of the clock's rounding. */
static ax_id end_of_step(ax_graph *graph, ax_id time, double steps_on)
{
    ax_id dt = ax_leaf(graph, AX_OP_WHOLE_DT, 0);
    ax_id steps = ax_plus(graph, ax_over(graph, time, dt), ax_number(graph, steps_on));
    return ax_times(graph, AX_MAKE(graph, FLOOR, steps), dt);
}

static ax_id time_between_steps(ax_lowering *l)
{
    ax_id time = l->values[l->symbols->time->slot];
    return l->unit->options.exact_timing ? time : end_of_step(l->graph, time, 0.5);
}

/* Currents and states get the step or piece that they are taken through, so each has a pulse's
 * whole integral. What begins a step gets that step, and INITIAL and events an instant. */
static reading reading_of_phase(ax_lowering *l)
{
    ax_graph *graph = l->graph;
    ax_id time = l->values[l->symbols->time->slot], dt = ax_leaf(graph, AX_OP_WHOLE_DT, 0);
    if (l->phase <= AX_WATCH)
        return (reading){time, l->phase == AX_WATCH ? time_between_steps(l) : time,
                         ax_number(graph, 1e-7)};
    if (l->phase == AX_BEFORE_STEP)
        return (reading){time, time_between_steps(l), dt};
    bool is_in_middle = l->phase <= AX_CURRENTS;
    if (!l->unit->options.exact_timing)
        return (reading){time, end_of_step(graph, time, is_in_middle ? 0 : -0.5), dt};
    ax_id length = ax_leaf(graph, AX_OP_PIECE_LENGTH, 0);
    ax_id past = ax_times(graph, length, ax_number(graph, is_in_middle ? 0.5 : 1));
    /* The initial currents are found at time 0. */
    return (reading){time, AX_MAKE(graph, MAX, ax_minus(graph, time, past), AX_ZERO), length};
}

static ax_id product_at(ax_lowering *l, const ax_played_parameter *played, reading when)
{
    ax_graph *graph = l->graph;
    ax_id wave = ax_make(graph, (ax_node){.op = AX_OP_WAVE,
                                          .index = l->symbols->curves.count,
                                          .operands = {setting_of(l, played, AX_WAVE_NUMBER),
                                                       when.time, when.from, when.length}});
    if (played->has_noise)
        wave = ax_plus(graph, wave,
                       ax_plus(graph, l->values[played->coloured], l->values[played->white]));
    return ax_times(graph, ax_default_value(l, played->symbol->slot), wave);
}

static void lower_play(ax_lowering *l, const ax_played_parameter *played, bool is_first_phase)
{
    if (played->has_noise && is_first_phase)
        start_noise(l, played);
    if (played->has_noise && l->phase == AX_BEFORE_CURRENTS)
        advance_noise(l, played);
    ax_id factor = ax_default_value(l, played->symbol->slot);
    reading when = reading_of_phase(l);
    ax_id product = product_at(l, played, when);
    /* Besides its own slot, that of a state which starts from it. */
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++)
        if (l->values[slot] == factor)
            l->values[slot] = product;
    if (is_first_phase)
        l->values[played->shown] = product;
    if (l->phase != AX_BEFORE_STEP)
        return;
    /* A sample at the time of a jump shows the new value, whichever way the clock was rounded. */
    when.time = ax_times(l->graph, when.from, ax_number(l->graph, 1 + 0x1p-50));
    l->values[played->shown] = product_at(l, played, when);
}

void ax_lower_plays(ax_lowering *l, bool is_first_phase)
{
    for (int32_t i = 0; i < l->symbols->played.count; i++)
        lower_play(l, &l->symbols->played.items[i], is_first_phase);
}

static bool keeps_initial_value(const ax_program *program, int32_t slot)
{
    const ax_symbol *symbol = program->lowering.symbols->owners.items[slot];
    for (int phase = AX_RECEIVE; phase < AX_N_PHASES; phase++) {
        const ax_phase_code *code = &program->phases[phase];
        if (code->exit && code->exit[slot] != code->entry[slot])
            return false;
    }
    return program->storage[slot] == AX_STORED && symbol->name && !symbol->is_state;
}

static void note_kept_value(const ax_program *program, ax_id value, const char *name)
{
    const ax_lowering *l = &program->lowering;
    bool *is_needed = AX_SCRATCH(l->unit, bool, l->graph->nodes.count);
    ax_mark_needs(l->graph, &value, 1, is_needed);
    for (ax_id id = 1; id < l->graph->nodes.count; id++) {
        ax_node node = ax_node_of(l->graph, id);
        if (!is_needed[id] || node.op != AX_OP_WAVE)
            continue;
        for (int32_t p = 0; p < l->symbols->parameters.count; p++) {
            ax_parameter *parameter = &l->symbols->parameters.items[p];
            if (parameter->first_wave_setting == ax_node_of(l->graph, node.operands[0]).index)
                parameter->kept_value = ax_keep_text(l->unit, name);
        }
    }
}

void ax_find_kept_values(const ax_program *program)
{
    const ax_symbols *symbols = program->lowering.symbols;
    for (int32_t slot = 0; symbols->played.count > 0 && slot < symbols->owners.count; slot++) {
        if (!keeps_initial_value(program, slot))
            continue;
        for (int phase = 0; phase <= AX_AFTER_INITIAL; phase++)
            if (program->phases[phase].exit)
                note_kept_value(program, program->phases[phase].exit[slot],
                                symbols->owners.items[slot]->name);
    }
}
