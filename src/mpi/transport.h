/* The interface between the engine and the MPI plug-in. Private, and versioned.
 *
 * Only `open` can fail. Ranks that have lost touch cannot agree on an error, so MPI then ends the
 * whole job. */
#ifndef AX_MPI_TRANSPORT_H
#define AX_MPI_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { AX_TRANSPORT_VERSION = 1 };

typedef struct ax_link ax_link;

typedef struct ax_link_shape {
    int32_t index, count;
    int32_t node_index, node_count; /* Among the ranks that share this machine's memory. */
} ax_link_shape;

typedef enum {
    AX_LEAST,   /* Of int64_t. */
    AX_MOST,    /* Likewise. */
    AX_SUM,     /* Likewise. */
    AX_ANY_BITS /* Gives each value unchanged, if all ranks but its owner hold zeros. */
} ax_combination;

/* The one symbol that the plug-in exports, as ax_mpi_plugin. Its first two fields never move, and
 * must equal the library's AX_TRANSPORT_VERSION and AXIL_VERSION. */
typedef struct ax_transport {
    int32_t version;
    const char *release;

    /* Takes the address of an MPI_Comm, or NULL for all ranks. Returns NULL, or why it failed. */
    const char *(*open)(const void *communicator, ax_link **out, ax_link_shape *shape);
    void (*close)(ax_link *link);

    void (*combine)(ax_link *link, ax_combination how, void *values, int64_t count);
    void (*broadcast)(ax_link *link, int32_t from, void *bytes, int64_t count);
    void (*send)(ax_link *link, int32_t to, const void *bytes, int64_t count);
    void (*receive)(ax_link *link, int32_t from, void *bytes, int64_t count);

    /* In these, each rank has filled its own part of `parts`, and gets the others'. */
    void (*share_on_node)(ax_link *link, void *parts, int32_t part_bytes);
    void (*share_unequal)(ax_link *link, void *parts, int32_t item_bytes, const int *counts,
                          const int *firsts);
    /* One at a time may be under way. It moves on only within calls, and `nudge` does not wait. */
    void (*begin_sharing)(ax_link *link, void *parts, int32_t part_bytes);
    void (*nudge)(ax_link *link);
    void (*finish_sharing)(ax_link *link);
} ax_transport;

#endif
