/* The frame of a checkpoint file. docs/checkpoints.md describes it, and what each section holds. */
#ifndef AX_ENGINE_CHECKPOINT_FORMAT_H
#define AX_ENGINE_CHECKPOINT_FORMAT_H

#include <stdint.h>

#define AX_CHECKPOINT_MAGIC "AXILCKPT"

enum {
    AX_CHECKPOINT_VERSION = 1,
    AX_MAGIC_BYTES = 8,
    AX_FILE_HEAD_BYTES = AX_MAGIC_BYTES + 4, /* And the version. */
    AX_TAG_BYTES = 4,
    AX_SECTION_HEAD_BYTES = AX_TAG_BYTES + 8, /* And the length. */
    AX_CHECKSUM_BYTES = 4
};

/* A reader skips a section that it does not know only if its tag begins with a small letter. */
#define AX_SECTIONS(X)                                                                             \
    X(AX_MODEL_SECTION, "MODL")                                                                    \
    X(AX_TIME_SECTION, "TIME")                                                                     \
    X(AX_MECHANISM_SECTION, "MECH")                                                                \
    X(AX_TYPE_SECTION, "TYPE")                                                                     \
    X(AX_CONSTANT_SECTION, "CONS")                                                                 \
    X(AX_WEIGHT_SECTION, "WGHT")                                                                   \
    X(AX_SHARED_SECTION, "SHRD")                                                                   \
    X(AX_STOP_SECTION, "STOP")                                                                     \
    X(AX_CELL_SECTION, "CELL")                                                                     \
    X(AX_EVENT_SECTION, "EVNT")                                                                    \
    X(AX_INJECTION_SECTION, "INJC")                                                                \
    X(AX_UNSENT_SECTION, "SEND")                                                                   \
    X(AX_HELD_SECTION, "HELD")                                                                     \
    X(AX_END_SECTION, "DONE")

#define AX_LIST_SECTION(section, tag) section,
typedef enum { AX_SECTIONS(AX_LIST_SECTION) AX_N_SECTIONS } ax_section_kind;

static inline const char *ax_tag_of(ax_section_kind kind)
{
#define AX_LIST_TAG(section, tag) tag,
    static const char *const tags[AX_N_SECTIONS] = {AX_SECTIONS(AX_LIST_TAG)};
    return tags[kind];
}

/* Compilers make one move of each of these on a little-endian machine. */

static inline void ax_store_32(unsigned char *to, uint32_t value)
{
    to[0] = (unsigned char)value, to[1] = (unsigned char)(value >> 8);
    to[2] = (unsigned char)(value >> 16), to[3] = (unsigned char)(value >> 24);
}

static inline void ax_store_64(unsigned char *to, uint64_t value)
{
    ax_store_32(to, (uint32_t)value);
    ax_store_32(to + 4, (uint32_t)(value >> 32));
}

static inline uint32_t ax_load_32(const unsigned char *from)
{
    return from[0] | (uint32_t)from[1] << 8 | (uint32_t)from[2] << 16 | (uint32_t)from[3] << 24;
}

static inline uint64_t ax_load_64(const unsigned char *from)
{
    return ax_load_32(from) | (uint64_t)ax_load_32(from + 4) << 32;
}

#endif
