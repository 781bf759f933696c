/* The MPI plug-in: all that Axil asks of MPI. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "mpi/transport.h"

/* MPI counts in int, and a reduction needs a buffer as large as its values. */
enum { PIECE_BYTES = 1 << 24, VALUE_BYTES = 8 };

struct ax_link {
    MPI_Comm all, node;
    MPI_Request sharing;
    pid_t process; /* MPI cannot be used after fork. */
};

static bool is_usable(const ax_link *link)
{
    int is_finalised = 0;
    MPI_Finalized(&is_finalised);
    return !is_finalised && link->process == getpid();
}

static bool all_arrive_soon(MPI_Comm ranks)
{
    enum { PATIENCE_MS = 3000 };
    MPI_Request arrival;
    MPI_Ibarrier(ranks, &arrival);
    int have_arrived = 0;
    for (int waited_ms = 0; !have_arrived && waited_ms < PATIENCE_MS; waited_ms++) {
        MPI_Test(&arrival, &have_arrived, MPI_STATUS_IGNORE);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return have_arrived;
}

/* MPI can start only once, so it stays until the process ends. Finalising waits for all ranks, so a
 * process that fails alone leaves without, and the launcher then ends the rest. Those that fail
 * together wait for each other, or the one that prints the reason could be ended first. */
static void stop_mpi(int exit_code, void *context)
{
    ax_link *world = context;
    if (is_usable(world) && (exit_code == 0 || all_arrive_soon(world->all)))
        MPI_Finalize();
    free(world);
}

static const char *start_mpi(void)
{
    ax_link *world = calloc(1, sizeof *world);
    int level = 0;
    if (!world || MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level) != MPI_SUCCESS) {
        free(world);
        return "it did not start";
    }
    world->process = getpid();
    MPI_Comm_dup(MPI_COMM_WORLD, &world->all);
    if (on_exit(stop_mpi, world) == 0)
        return NULL;
    free(world);
    return "out of memory";
}

static const char *check_communicator(MPI_Comm given)
{
    if (given == MPI_COMM_NULL)
        return "the communicator is MPI_COMM_NULL";
    int has_two_groups = 0;
    MPI_Comm_test_inter(given, &has_two_groups);
    return has_two_groups ? "the communicator joins two groups; expected one" : NULL;
}

static const char *get_ready(const void *communicator)
{
    int is_initialised = 0, is_finalised = 0;
    MPI_Initialized(&is_initialised);
    MPI_Finalized(&is_finalised);
    if (is_finalised)
        return "it has been finalised";
    if (!communicator)
        return is_initialised ? NULL : start_mpi();
    if (!is_initialised)
        return "it is not initialised, or Axil was built with another MPI than the caller";
    return check_communicator(*(const MPI_Comm *)communicator);
}

static const char *open_link(const void *communicator, ax_link **out, ax_link_shape *shape)
{
    const char *problem = get_ready(communicator);
    if (problem)
        return problem;
    /* A copy keeps our messages apart from the caller's. */
    MPI_Comm all;
    if (MPI_Comm_dup(communicator ? *(const MPI_Comm *)communicator : MPI_COMM_WORLD, &all) !=
        MPI_SUCCESS)
        return "the communicator could not be copied";
    MPI_Comm_set_errhandler(all, MPI_ERRORS_ARE_FATAL);
    ax_link *link = malloc(sizeof *link);
    int all_have_memory = link != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &all_have_memory, 1, MPI_INT, MPI_LAND, all);
    if (!link || !all_have_memory) {
        free(link);
        MPI_Comm_free(&all);
        return "out of memory";
    }
    *link = (ax_link){.all = all, .sharing = MPI_REQUEST_NULL, .process = getpid()};
    MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &link->node);
    MPI_Comm_rank(all, &shape->index);
    MPI_Comm_size(all, &shape->count);
    MPI_Comm_rank(link->node, &shape->node_index);
    MPI_Comm_size(link->node, &shape->node_count);
    *out = link;
    return NULL;
}

static void close_link(ax_link *link)
{
    if (is_usable(link)) {
        MPI_Comm_free(&link->node);
        MPI_Comm_free(&link->all);
    }
    free(link);
}

static int piece_at(int64_t done_bytes, int64_t all_bytes)
{
    return (int)(all_bytes - done_bytes < PIECE_BYTES ? all_bytes - done_bytes : PIECE_BYTES);
}

static void combine(ax_link *link, ax_combination how, void *values, int64_t count)
{
    const MPI_Op operations[] = {
        [AX_LEAST] = MPI_MIN, [AX_MOST] = MPI_MAX, [AX_SUM] = MPI_SUM, [AX_ANY_BITS] = MPI_BOR};
    int64_t n_bytes = count * VALUE_BYTES;
    for (int64_t done = 0; done < n_bytes; done += PIECE_BYTES)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + done, piece_at(done, n_bytes) / VALUE_BYTES,
                      MPI_INT64_T, operations[how], link->all);
}

static void broadcast(ax_link *link, int32_t from, void *bytes, int64_t count)
{
    for (int64_t done = 0; done < count; done += PIECE_BYTES)
        MPI_Bcast((char *)bytes + done, piece_at(done, count), MPI_BYTE, from, link->all);
}

static void send_bytes(ax_link *link, int32_t to, const void *bytes, int64_t count)
{
    for (int64_t done = 0; done < count; done += PIECE_BYTES)
        MPI_Send((const char *)bytes + done, piece_at(done, count), MPI_BYTE, to, 0, link->all);
}

static void receive_bytes(ax_link *link, int32_t from, void *bytes, int64_t count)
{
    for (int64_t done = 0; done < count; done += PIECE_BYTES)
        MPI_Recv((char *)bytes + done, piece_at(done, count), MPI_BYTE, from, 0, link->all,
                 MPI_STATUS_IGNORE);
}

static void share_on_node(ax_link *link, void *parts, int32_t part_bytes)
{
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, parts, part_bytes, MPI_BYTE, link->node);
}

static void share_unequal(ax_link *link, void *parts, int32_t item_bytes, const int *counts,
                          const int *firsts)
{
    MPI_Datatype item;
    MPI_Type_contiguous(item_bytes, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, parts, counts, firsts, item, link->all);
    MPI_Type_free(&item);
}

static void begin_sharing(ax_link *link, void *parts, int32_t part_bytes)
{
    MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, parts, part_bytes, MPI_BYTE, link->all,
                   &link->sharing);
}

static void nudge(ax_link *link)
{
    int is_done = 0;
    if (link->sharing != MPI_REQUEST_NULL)
        MPI_Test(&link->sharing, &is_done, MPI_STATUS_IGNORE);
}

static void finish_sharing(ax_link *link)
{
    MPI_Wait(&link->sharing, MPI_STATUS_IGNORE);
}

__attribute__((visibility("default"))) const ax_transport ax_mpi_plugin = {
    .version = AX_TRANSPORT_VERSION,
    .release = AXIL_VERSION,
    .open = open_link,
    .close = close_link,
    .combine = combine,
    .broadcast = broadcast,
    .send = send_bytes,
    .receive = receive_bytes,
    .share_on_node = share_on_node,
    .share_unequal = share_unequal,
    .begin_sharing = begin_sharing,
    .nudge = nudge,
    .finish_sharing = finish_sharing,
};
