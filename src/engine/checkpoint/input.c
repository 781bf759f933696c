#include "engine/checkpoint/input.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/crc32.h"
#include "support/descriptor.h"
#include "support/memory.h"

enum { PIECE_BYTES = 1 << 20, END_BYTES = AX_SECTION_HEAD_BYTES + AX_CHECKSUM_BYTES };

/* Small cells mostly come in the order in which they are wanted. */
enum { LEAST_READ_BYTES = 4096 };

const unsigned char *ax_take_bytes(ax_cursor *from, int64_t count)
{
    if (!ax_require(from, count <= from->left))
        return NULL;
    from->next += count, from->offset += count, from->left -= count;
    return from->next - count;
}

bool ax_take_flag(ax_cursor *from)
{
    const unsigned char *byte = ax_take_bytes(from, 1);
    return byte && ax_require(from, *byte <= 1) && *byte;
}

int32_t ax_take_int(ax_cursor *from, int32_t least, int32_t most)
{
    const unsigned char *bytes = ax_take_bytes(from, sizeof(int32_t));
    int32_t value = bytes ? (int32_t)ax_load_32(bytes) : 0;
    return ax_require(from, value >= least && value <= most) ? value : least;
}

uint64_t ax_take_word(ax_cursor *from)
{
    const unsigned char *bytes = ax_take_bytes(from, sizeof(uint64_t));
    return bytes ? ax_load_64(bytes) : 0;
}

int64_t ax_take_long(ax_cursor *from, int64_t least, int64_t most)
{
    int64_t value = (int64_t)ax_take_word(from);
    return ax_require(from, value >= least && value <= most) ? value : least;
}

int32_t ax_take_count(ax_cursor *from)
{
    return ax_take_int(from, 0, (int32_t)AX_MIN(from->left, INT32_MAX));
}

double ax_number_at(const unsigned char *numbers, int64_t index)
{
    uint64_t bits = ax_load_64(numbers + index * (int64_t)sizeof bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void ax_take_numbers(ax_cursor *from, double *values, int64_t count)
{
    const unsigned char *numbers = ax_take_bytes(from, count * (int64_t)sizeof *values);
    for (int64_t i = 0; numbers && i < count; i++)
        values[i] = ax_number_at(numbers, i);
}

double ax_take_number(ax_cursor *from)
{
    double value = 0;
    ax_take_numbers(from, &value, 1);
    return ax_require(from, !isnan(value)) ? value : 0;
}

const char *ax_take_text(ax_cursor *from)
{
    const unsigned char *end = memchr(from->next, 0, (size_t)from->left);
    if (!ax_require(from, end != NULL))
        return "";
    return (const char *)ax_take_bytes(from, end - from->next + 1);
}

static axil_status hold(ax_input *in, ax_extent extent, axil_error **err)
{
    in->held = (ax_extent){0};
    if (!AX_RESERVE(in->bytes, in->byte_capacity, extent.length + 1))
        return ax_out_of_memory(err);
    errno = 0;
    if (lseek(in->file, extent.offset, SEEK_SET) < 0 ||
        !ax_read_all(in->file, in->bytes, (size_t)extent.length))
        return ax_fail(err, AXIL_E_PLATFORM, "cannot be read: %s",
                       errno ? strerror(errno) : "it has become shorter");
    in->held = extent;
    return AXIL_OK;
}

axil_status ax_read_extent(ax_input *in, ax_extent extent, ax_cursor *out, axil_error **err)
{
    int64_t skipped = extent.offset - in->held.offset;
    if (!in->bytes || skipped < 0 || skipped + extent.length > in->held.length) {
        int64_t least = AX_MIN(LEAST_READ_BYTES, in->size - extent.offset);
        AX_TRY(hold(in, (ax_extent){extent.offset, AX_MAX(extent.length, least)}, err));
        skipped = 0;
    }
    *out = (ax_cursor){in->bytes + skipped, extent.offset, extent.length, false};
    return AXIL_OK;
}

static axil_status check_head(ax_input *in, axil_error **err)
{
    ax_cursor head;
    AX_TRY(ax_read_extent(in, (ax_extent){0, AX_MIN(in->size, AX_FILE_HEAD_BYTES)}, &head, err));
    const unsigned char *magic = ax_take_bytes(&head, AX_MAGIC_BYTES);
    if (!magic || memcmp(magic, AX_CHECKPOINT_MAGIC, AX_MAGIC_BYTES) != 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "is no checkpoint; expected a file that begins with " AX_CHECKPOINT_MAGIC);
    int32_t version = ax_take_int(&head, INT32_MIN, INT32_MAX);
    if (!head.is_spoilt && version != AX_CHECKPOINT_VERSION)
        return ax_fail(err, AXIL_E_INPUT,
                       "is a checkpoint of format %d; this release of Axil reads format %d",
                       version, AX_CHECKPOINT_VERSION);
    return AXIL_OK;
}

static axil_status check_end(ax_input *in, axil_error **err)
{
    int64_t size = in->size;
    if (size >= AX_FILE_HEAD_BYTES + END_BYTES) {
        ax_cursor end;
        AX_TRY(ax_read_extent(in, (ax_extent){size - END_BYTES, END_BYTES}, &end, err));
        in->checksum = ax_load_32(end.next + AX_SECTION_HEAD_BYTES);
        if (memcmp(end.next, ax_tag_of(AX_END_SECTION), AX_TAG_BYTES) == 0)
            return AXIL_OK;
    }
    return ax_fail(err, AXIL_E_INPUT,
                   "is cut short or damaged: its %" PRId64 " bytes lack a checkpoint's end", size);
}

static axil_status check_sum(ax_input *in, int64_t n_bytes, axil_error **err)
{
    ax_crc32 crc;
    ax_crc32_start(&crc);
    for (int64_t offset = 0; offset < n_bytes; offset += PIECE_BYTES) {
        ax_cursor piece;
        ax_extent extent = {offset, AX_MIN(n_bytes - offset, PIECE_BYTES)};
        AX_TRY(ax_read_extent(in, extent, &piece, err));
        ax_crc32_add(&crc, piece.next, (size_t)piece.left);
    }
    return crc.value == in->checksum
               ? AXIL_OK
               : ax_fail(err, AXIL_E_INPUT, "is damaged: its contents do not match its checksum");
}

static axil_status note_section(ax_input *in, const unsigned char *tag, ax_extent contents,
                                axil_error **err)
{
    for (ax_section_kind kind = 0; kind < AX_END_SECTION; kind++) {
        if (memcmp(tag, ax_tag_of(kind), AX_TAG_BYTES) != 0)
            continue;
        if (!AX_RESERVE(in->sections, in->section_capacity, in->n_sections + 1))
            return ax_out_of_memory(err);
        in->sections[in->n_sections++] = (ax_input_section){kind, contents};
        return AXIL_OK;
    }
    if (tag[0] >= 'a' && tag[0] <= 'z')
        return AXIL_OK;
    return ax_fail(err, AXIL_E_INPUT,
                   "has a section at byte %" PRId64 " that only a later release of Axil can read",
                   contents.offset - AX_SECTION_HEAD_BYTES);
}

static axil_status list_sections(ax_input *in, int64_t end, axil_error **err)
{
    for (int64_t offset = AX_FILE_HEAD_BYTES; offset < end;) {
        ax_cursor head;
        AX_TRY(ax_read_extent(in, (ax_extent){offset, AX_SECTION_HEAD_BYTES}, &head, err));
        const unsigned char *tag = ax_take_bytes(&head, AX_TAG_BYTES);
        ax_extent contents = {.offset = offset + AX_SECTION_HEAD_BYTES};
        contents.length = ax_take_long(&head, 0, end - contents.offset);
        if (!tag || head.is_spoilt)
            return ax_fail(err, AXIL_E_INPUT,
                           "is damaged: the section at byte %" PRId64 " is longer than the file",
                           offset);
        AX_TRY(note_section(in, tag, contents, err));
        offset = contents.offset + contents.length;
    }
    return AXIL_OK;
}

axil_status ax_open_input(ax_input *in, const char *path, axil_error **err)
{
    /* A pipe must not block before it is refused. */
    *in = (ax_input){.file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    struct stat status;
    if (in->file < 0 || fstat(in->file, &status) != 0)
        return ax_fail(err, AXIL_E_INPUT, "cannot be opened: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return ax_fail(err, AXIL_E_INPUT, "is no regular file; expected a checkpoint");
    in->size = status.st_size;
    AX_TRY(check_head(in, err));
    AX_TRY(check_end(in, err));
    AX_TRY(check_sum(in, in->size - AX_CHECKSUM_BYTES, err));
    return list_sections(in, in->size - END_BYTES, err);
}

void ax_close_input(ax_input *in)
{
    if (in->file >= 0)
        close(in->file);
    free(in->sections);
    free(in->bytes);
}
