/* Verifies a checkpoint file, and reads it a section at a time. */
#ifndef AX_ENGINE_CHECKPOINT_INPUT_H
#define AX_ENGINE_CHECKPOINT_INPUT_H

#include <stdbool.h>

#include "engine/checkpoint/format.h"
#include "support/error.h"

typedef struct ax_extent {
    int64_t offset, length;
} ax_extent;

typedef struct ax_input_section {
    ax_section_kind kind;
    ax_extent contents;
} ax_input_section;

typedef struct ax_input {
    int file;
    int64_t size;
    uint32_t checksum;
    ax_input_section *sections;
    ax_extent held; /* What was read last, into `bytes`. */
    unsigned char *bytes;
    int64_t n_sections, section_capacity, byte_capacity;
} ax_input;

/* Checks the frame and the checksum. The caller closes it either way, and puts the path in front of
 * messages. */
axil_status ax_open_input(ax_input *in, const char *path, axil_error **err);
void ax_close_input(ax_input *in);

/* Taking what is not there, or not in range, spoils it and gives the least value allowed. */
typedef struct ax_cursor {
    const unsigned char *next;
    int64_t offset, left; /* In the file, and in bytes. */
    bool is_spoilt;
} ax_cursor;

/* Valid until the next call. */
axil_status ax_read_extent(ax_input *in, ax_extent extent, ax_cursor *out, axil_error **err);

/* Spoils the cursor unless the condition holds. True if it is still sound. */
static inline bool ax_require(ax_cursor *from, bool condition)
{
    from->is_spoilt |= !condition;
    return !from->is_spoilt;
}

bool ax_take_flag(ax_cursor *from);
int32_t ax_take_int(ax_cursor *from, int32_t least, int32_t most);
int64_t ax_take_long(ax_cursor *from, int64_t least, int64_t most);
uint64_t ax_take_word(ax_cursor *from);
double ax_take_number(ax_cursor *from); /* Not NaN. */
const char *ax_take_text(ax_cursor *from);

/* How many things follow, each of which takes at least a byte. */
int32_t ax_take_count(ax_cursor *from);

/* Any bits. */
void ax_take_numbers(ax_cursor *from, double *values, int64_t count);

/* Moves past the bytes, and returns them; or NULL. */
const unsigned char *ax_take_bytes(ax_cursor *from, int64_t count);

double ax_number_at(const unsigned char *numbers, int64_t index);

#endif
