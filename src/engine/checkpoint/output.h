/* Streams all ranks' records into one file. After a failure, putting does nothing. */
#ifndef AX_ENGINE_CHECKPOINT_OUTPUT_H
#define AX_ENGINE_CHECKPOINT_OUTPUT_H

#include "engine/checkpoint/format.h"
#include "engine/ranks/ranks.h"
#include "support/crc32.h"
#include "support/replacement.h"

typedef struct ax_output {
    axil_ranks *ranks;
    axil_status status; /* This rank's first failure, */
    axil_error **err;   /* and its message. */
    bool is_stopped;    /* Some rank has failed, and all know it. */

    unsigned char *bytes; /* Whole sections that wait, and then the open one. */
    int64_t size, capacity;
    int64_t open_at; /* Its head; -1 if none is open. */
    ax_section_kind open_kind;

    ax_replacement draft; /* This and the next are rank 0's. */
    ax_crc32 checksum;
} ax_output;

/* Both are collective, and the second must follow the first. It gives all ranks one status. */
void ax_open_output(ax_output *out, axil_ranks *ranks, const char *path, axil_error **err);
axil_status ax_finish_output(ax_output *out);

static inline bool ax_can_put(const ax_output *out)
{
    return out->status == AXIL_OK && !out->is_stopped;
}

void ax_note_lack_of_memory(ax_output *out);

/* Sections end only between records. */
void ax_begin_record(ax_output *out, ax_section_kind kind);

void ax_put_flag(ax_output *out, bool value);
void ax_put_int(ax_output *out, int32_t value);
void ax_put_word(ax_output *out, uint64_t value);
void ax_put_numbers(ax_output *out, const double *values, int64_t count);
void ax_put_text(ax_output *out, const char *text);

static inline void ax_put_long(ax_output *out, int64_t value)
{
    ax_put_word(out, (uint64_t)value);
}

static inline void ax_put_number(ax_output *out, double value)
{
    ax_put_numbers(out, &value, 1);
}

/* Within a record, puts the number of bytes that come between these two calls. */
int64_t ax_begin_length(ax_output *out);
void ax_end_length(ax_output *out, int64_t begun);

#endif
