/* What a file's names mean. Every variable has a slot, and an array one for each element. */
#ifndef AX_COMPILER_SYMBOLS_H
#define AX_COMPILER_SYMBOLS_H

#include "mechanisms/compiler/unit.h"

typedef enum {
    AX_NAMES_VARIABLE, /* One that outlasts a call, declared or of the compiler's own. */
    AX_NAMES_LOCAL,
    AX_NAMES_ROUTINE,
    AX_NAMES_FUNCTION, /* One of NMODL's own. */
    AX_NAMES_CURVE,
    AX_NAMES_POINTER,
    AX_NAMES_STREAM,
    AX_NAMES_CONNECTION_VALUE /* `slot` is a local that holds the connection's number. */
} ax_symbol_kind;

/* Variables that the simulator supplies. */
typedef enum {
    AX_ORDINARY,
    AX_IS_VOLTAGE,
    AX_IS_ION_VALUE,
    AX_IS_TIME, /* From here on they cannot be assigned. */
    AX_IS_DT,
    AX_IS_CELSIUS,
    AX_IS_DIAMETER,
    AX_IS_AREA
} ax_special;

typedef struct ax_symbol ax_symbol;
typedef AX_LIST(ax_symbol *) ax_symbol_list;

/* A block of code. The slots from first_local up to end_of_locals include all its locals. */
typedef struct ax_routine {
    const ax_code_block *block;
    int32_t first_local, end_of_locals, n_arguments, first_argument;
    int32_t result, has_returned; /* Slots. */
    /* More slots: NET_RECEIVE's flag, its connection, and whether it has begun to WATCH; or the
     * last reaction's f_flux and b_flux. */
    int32_t flag, connection, has_watched, forward_flux, backward_flux;
    ax_symbol_list unknowns; /* The states that it solves for. */
    const ax_statement *table;
    int32_t captured; /* The slot that says its table is built. The values it saw come next. */
    bool is_reached;  /* From a block that the simulator runs. */
} ax_routine;

struct ax_symbol {
    ax_symbol_kind kind;
    const char *name, *unit; /* The compiler's own have no name. */
    ax_place place;
    int32_t slot, n_elements; /* n_elements is zero unless it is an array. */
    int32_t index; /* Its first parameter or global, or which pointer, curve or argument; or -1. */

    double value; /* The default. */
    ax_value_range range;
    bool is_parameter, is_state, is_constant;
    bool is_range, is_global, is_listed; /* Listed: named in the NEURON block. */
    bool is_assigned;                    /* By code that runs. */
    bool is_in_memory; /* An array whose elements are reached by a computed index. */
    int current_sign;  /* 1 for a membrane current, -1 for an electrode's. */
    ax_special special;
    int32_t ion;
    ax_ion_value ion_value;
    bool is_ion_read, is_ion_written;

    ax_symbol *derivative, *residual; /* A state's companions, for the solvers. */
    const ax_symbol
        *shows; /* The played parameter whose value it holds for records and POINTERs. */
    ax_routine *routine;
    const struct ax_function *function;
    ax_symbol *same_bucket;
};

typedef struct ax_watch {
    const ax_statement *statement;
    int32_t is_active, was_above, flag; /* Slots. */
    int32_t last_excess;                /* One more, with exact timing. */
} ax_watch;

/* A state under LONGITUDINAL_DIFFUSION, and variables of its shape for the model to point to. */
typedef struct ax_diffusing_state {
    const ax_symbol *state, *volume, *rate;
    bool has_volume;
} ax_diffusing_state;

typedef struct ax_played_parameter {
    const ax_symbol *symbol;
    bool has_noise;
    int32_t shown, coloured, white, last_draw; /* Slots; the last three only with noise. */
} ax_played_parameter;

enum { AX_SYMBOL_BUCKETS = 1024, AX_MOST_TABLE_INTERVALS = 1000000 };

typedef struct ax_symbols {
    ax_unit *unit;
    ax_symbol *buckets[AX_SYMBOL_BUCKETS];
    ax_symbol_list named;  /* In the order of declaration. */
    ax_symbol_list owners; /* By slot. */
    ax_symbol_list routines;
    ax_symbol_list masks; /* File-wide LOCALs that hide a declared name from there on. */
    ax_routine *blocks[AX_BLOCK_FUNCTION]; /* The first of each kind, or NULL. */
    ax_symbol *voltage, *time, *dt;        /* No voltage in an artificial cell. */
    ax_symbol *old_stream;                 /* For scop_random and its kin. */

    AX_LIST(ax_ion_use) ions;
    AX_LIST(ax_parameter) parameters, globals;
    AX_LIST(ax_pointer) pointers;
    AX_LIST(ax_curve) curves;
    AX_LIST(ax_watch) watches;
    AX_LIST(ax_diffusing_state) diffusing;
    AX_LIST(ax_played_parameter) played;
    AX_LIST(int32_t) tabled_slots; /* Variables that may change after a table is built. */

    bool has_currents, sends_to_itself, emits_spikes, keeps_connections;
    bool is_threadsafe; /* As NEURON's translator judges it, which changes a few results. */
    int32_t n_connection_values;
} ax_symbols;

/* The resolving pass: ax_declare (declare.c), then ax_bind (bind.c), which notes in the syntax
 * what each name in the code means, then ax_finish_symbols (declare.c), which lists parameters
 * and adds the compiler's own variables. */
void ax_declare(ax_symbols *symbols);
void ax_bind(ax_symbols *symbols);
void ax_finish_symbols(ax_symbols *symbols);

void ax_declare_routine(ax_symbols *symbols, const ax_code_block *block);

/* The state m for the name m0, or NULL. */
const ax_symbol *ax_state_started_by(const ax_symbols *symbols, const char *name);

/* Declares the global from which a state starts. */
ax_symbol *ax_declare_start(ax_symbols *symbols, const ax_symbol *state, const char *name);

/* NULL if there is none. */
ax_symbol *ax_find_symbol(const ax_symbols *symbols, const char *name);

/* One that ax_find_symbol does not see. */
ax_symbol *ax_new_symbol(ax_symbols *symbols, ax_symbol_kind kind, const char *name,
                         ax_place place);
ax_symbol *ax_publish_symbol(ax_symbols *symbols, ax_symbol *symbol);
ax_symbol *ax_give_slots(ax_symbols *symbols, ax_symbol *symbol, int32_t n_elements);

/* A nameless variable or local; the result is its slot. */
int32_t ax_new_slot(ax_symbols *symbols, ax_symbol_kind kind);

ax_symbol *ax_new_stream(ax_symbols *symbols, const char *name, ax_place place);

/* Texts in scratch. */
const char *ax_join(ax_unit *unit, const char *first, const char *second);
const char *ax_element_name(ax_unit *unit, const ax_symbol *symbol, int32_t element);

static inline int32_t ax_slot_count(const ax_symbol *symbol)
{
    return AX_MAX(symbol->n_elements, 1);
}

#endif
