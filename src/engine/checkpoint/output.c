#include "engine/checkpoint/output.h"

#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

enum { PIECE_BYTES = 1 << 20, LENGTH_BYTES = 8 };

void ax_note_lack_of_memory(ax_output *out)
{
    if (out->status == AXIL_OK)
        out->status = ax_out_of_memory(out->err);
}

/* NULL after a failure. */
static unsigned char *make_room(ax_output *out, int64_t n_bytes)
{
    if (!ax_can_put(out) || n_bytes == 0)
        return NULL;
    if (!AX_RESERVE(out->bytes, out->capacity, out->size + n_bytes)) {
        ax_note_lack_of_memory(out);
        return NULL;
    }
    out->size += n_bytes;
    return out->bytes + out->size - n_bytes;
}

static void put_bytes(ax_output *out, const void *bytes, size_t count)
{
    unsigned char *room = make_room(out, (int64_t)count);
    if (room)
        memcpy(room, bytes, count);
}

void ax_put_flag(ax_output *out, bool value)
{
    put_bytes(out, &(unsigned char){value}, 1);
}

void ax_put_int(ax_output *out, int32_t value)
{
    unsigned char *room = make_room(out, sizeof value);
    if (room)
        ax_store_32(room, (uint32_t)value);
}

void ax_put_word(ax_output *out, uint64_t value)
{
    unsigned char *room = make_room(out, sizeof value);
    if (room)
        ax_store_64(room, value);
}

void ax_put_numbers(ax_output *out, const double *values, int64_t count)
{
    unsigned char *room = make_room(out, count * (int64_t)sizeof *values);
    for (int64_t i = 0; room && i < count; i++, room += sizeof *values) {
        uint64_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        ax_store_64(room, bits);
    }
}

void ax_put_text(ax_output *out, const char *text)
{
    put_bytes(out, text, strlen(text) + 1);
}

int64_t ax_begin_length(ax_output *out)
{
    ax_put_long(out, 0);
    return out->size;
}

void ax_end_length(ax_output *out, int64_t begun)
{
    if (ax_can_put(out))
        ax_store_64(out->bytes + begun - LENGTH_BYTES, (uint64_t)(out->size - begun));
}

static void close_section(ax_output *out)
{
    if (out->open_at >= 0)
        ax_end_length(out, out->open_at + AX_SECTION_HEAD_BYTES);
    out->open_at = -1;
}

static void write_bytes(ax_output *out, const void *bytes, int64_t count)
{
    if (out->status != AXIL_OK)
        return;
    ax_crc32_add(&out->checksum, bytes, (size_t)count);
    out->status = ax_write_replacement(&out->draft, bytes, (size_t)count, out->err);
}

static axil_status take_piece(void *context, int32_t rank, const void *bytes, int64_t count,
                              axil_error **err)
{
    (void)rank, (void)err;
    write_bytes(context, bytes, count);
    return AXIL_OK;
}

/* Collective: rank 0 writes what each has. A rank that is done keeps coming while others are not.
 * True if any has more. */
static bool take_turn(ax_output *out, bool has_more)
{
    close_section(out);
    axil_error *problem = NULL;
    axil_status gathered = ax_ranks_gather(out->ranks, out->bytes, ax_can_put(out) ? out->size : 0,
                                           take_piece, out, &problem);
    if (gathered != AXIL_OK && out->status == AXIL_OK)
        out->status = ax_fail(out->err, gathered, "%s", axil_error_message(problem));
    axil_error_destroy(problem);
    out->size = 0;
    int64_t any[2] = {has_more, out->status != AXIL_OK};
    ax_ranks_combine(out->ranks, AX_MOST, any, AX_COUNT_OF(any));
    out->is_stopped = any[1];
    return any[0];
}

void ax_begin_record(ax_output *out, ax_section_kind kind)
{
    if (ax_can_put(out) && out->size >= PIECE_BYTES)
        take_turn(out, true);
    if (out->open_at >= 0 && out->open_kind == kind)
        return;
    close_section(out);
    out->open_at = out->size;
    out->open_kind = kind;
    put_bytes(out, ax_tag_of(kind), AX_TAG_BYTES);
    ax_begin_length(out);
}

void ax_open_output(ax_output *out, axil_ranks *ranks, const char *path, axil_error **err)
{
    *out = (ax_output){.ranks = ranks, .err = err, .open_at = -1};
    if (ax_rank_index(ranks) == 0) {
        ax_crc32_start(&out->checksum);
        out->status = ax_open_replacement(path, &out->draft, err);
        put_bytes(out, AX_CHECKPOINT_MAGIC, AX_MAGIC_BYTES);
        ax_put_int(out, AX_CHECKPOINT_VERSION);
    }
    take_turn(out, true);
}

static void write_end(ax_output *out)
{
    unsigned char head[AX_SECTION_HEAD_BYTES], checksum[AX_CHECKSUM_BYTES];
    memcpy(head, ax_tag_of(AX_END_SECTION), AX_TAG_BYTES);
    ax_store_64(head + AX_TAG_BYTES, sizeof checksum);
    write_bytes(out, head, sizeof head);
    ax_store_32(checksum, out->checksum.value);
    write_bytes(out, checksum, sizeof checksum);
    if (out->status == AXIL_OK)
        out->status = ax_commit_replacement(&out->draft, out->err);
}

axil_status ax_finish_output(ax_output *out)
{
    for (bool any_has_more = true; any_has_more && !out->is_stopped;)
        any_has_more = take_turn(out, false);
    if (ax_can_put(out) && ax_rank_index(out->ranks) == 0)
        write_end(out);
    ax_close_replacement(&out->draft);
    free(out->bytes);
    return ax_ranks_agree(out->ranks, out->status, out->err);
}
