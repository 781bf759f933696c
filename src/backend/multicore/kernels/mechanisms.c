/* Loops each kernel of a set over a block. The build compiles this with the built-in set, once for
 * each instruction set; at run time it is the frame around any other mechanism. */
#include "backend/multicore/kernels/messages.h"

#include "builtin_kernels.h"

typedef void instance_kernel(const ax_step *step, ax_instance at);

AX_KERNEL ax_instance instance_in(const ax_block *block, ax_pass *pass, bool is_single)
{
    return (ax_instance){.block = block,
                         .pass = pass,
                         .is_single = is_single,
                         .is_aligned = block->is_aligned,
                         .is_recorded = block->outputs != NULL,
                         .is_contiguous = is_single || block->is_aligned,
                         .states = block->states,
                         .slots = block->slots,
                         .scale = block->scale,
                         .constants = block->constants,
                         .links = block->links,
                         .v_mV = pass->v_mV,
                         .equations = pass->equations};
}

AX_KERNEL ax_instance moved_to(ax_instance first, intptr_t position)
{
    first.position = position;
    first.states += ax_first_column(position, first.block->n_states, AX_VECTOR_LANES);
    return first;
}

AX_KERNEL void run_unless_waiting(instance_kernel *kernel, const ax_step *step, ax_instance at)
{
    if (AX_EXACT_TIMING) {
        at.length_ms = read_nodes(at, at.pass->length_ms);
        if (ax_mask_bits(is_running(at)) == 0)
            return;
        at.start_ms = read_nodes(at, at.pass->start_ms);
    }
    kernel(step, at);
}

AX_KERNEL void run_vectors(instance_kernel *kernel, const ax_step *step, ax_instance at)
{
    const intptr_t end = at.block->n_positions;
    const intptr_t stride = (intptr_t)at.block->n_states * AX_VECTOR_LANES;
    for (; at.position < end; at.position += AX_VECTOR_LANES, at.states += stride)
        run_unless_waiting(kernel, step, at);
}

/* Places in a fit are found for a stretch of instances ahead of their kernel, which can then begin
 * with its loads: one long chain would not overlap the next. Without a fit this is dead code. */
AX_KERNEL void run_advance(instance_kernel *kernel, const ax_step *step, ax_instance first)
{
    enum { STRETCH = 16 };
    ax_real x[STRETCH];
    union {
        ax_indices all;
        uint32_t each[AX_VECTOR_LANES];
    } rows[STRETCH];
    const intptr_t width = first.is_single ? 1 : AX_VECTOR_LANES;
    const intptr_t count = first.is_single ? first.block->count : first.block->n_positions / width;
    for (intptr_t done = 0; done < count; done += STRETCH) {
        const intptr_t length = count - done < STRETCH ? count - done : STRETCH;
        for (intptr_t i = 0; i < length; i++) {
            ax_real row;
            x[i] = ax_find_piece(ax_voltage(moved_to(first, (done + i) * width)), &row);
            rows[i].all = __builtin_convertvector(row, ax_indices);
        }
        for (intptr_t i = 0; i < length; i++) {
            ax_instance at = moved_to(first, (done + i) * width);
            at.fit_x = &x[i];
            at.fit_rows = rows[i].each;
            run_unless_waiting(kernel, step, at);
        }
    }
}

/* Currents are so little arithmetic that tests in the loop would show, so the usual block gets a
 * copy without them. */
AX_KERNEL void run_currents(instance_kernel *kernel, const ax_step *step, ax_instance at)
{
    if (!at.is_aligned || at.is_recorded || at.block->has_fields) {
        run_vectors(kernel, step, at);
        return;
    }
    at.is_aligned = at.is_contiguous = at.has_no_fields = true;
    at.is_recorded = false;
    run_vectors(kernel, step, at);
}

AX_KERNEL void run_in_order(instance_kernel *kernel, const ax_step *step, ax_instance first)
{
    for (intptr_t position = 0; position < first.block->count; position++)
        run_unless_waiting(kernel, step, moved_to(first, position));
}

AX_KERNEL void run_connections(instance_kernel *kernel, ax_step step, ax_instance first)
{
    for (intptr_t position = 0; first.block->mail && position < first.block->n_positions;
         position++) {
        ax_instance at = moved_to(first, position);
        for (step.connection = 0; step.connection < count_connections(at); step.connection++)
            kernel(&step, at);
    }
}

AX_KERNEL void run_deliveries(instance_kernel *kernel, ax_step step, ax_instance first)
{
    const ax_pass pass = *first.pass;
    const ax_delivery *next = pass.delivery;
    const int32_t step_number = next->step;
    const int32_t block = pass.targets[next->target - pass.first_target].block;
    step.flag = pass.flag;
    step.connection = pass.connection;
    for (; next != pass.deliveries_end && next->step == step_number; next++) {
        ax_address target = pass.targets[next->target - pass.first_target];
        if (target.block != block)
            break;
        ax_instance at = moved_to(first, target.position);
        const ax_event *event = pass.events + next->first_event;
        for (const ax_event *end = event + next->n_events; event != end; event++) {
            step.t_ms = event->time_ms;
            step.weight = event->payload;
            kernel(&step, at);
        }
    }
    first.pass->delivery = next;
}

/* The phase and is_ordered are constants, so one branch remains. */
AX_KERNEL void run_block(instance_kernel *kernel, ax_phase phase, bool is_ordered,
                         const ax_block *block, ax_pass *pass)
{
    const ax_step step = {.t_ms = pass->t_ms,
                          .shared = block->shared,
                          .seed = pass->seed,
                          .connection = -1,
                          .is_in_piece = phase > AX_RECEIVE,
                          .time_share = pass->time_share,
                          .length_share = pass->length_share};
    if (phase == AX_RECEIVE)
        run_deliveries(kernel, step, instance_in(block, pass, true));
    else if (phase == AX_CONNECT)
        run_connections(kernel, step, instance_in(block, pass, true));
    else if (phase == AX_ADVANCE)
        run_advance(kernel, &step, instance_in(block, pass, is_ordered));
    else if (is_ordered)
        run_in_order(kernel, &step, instance_in(block, pass, true));
    else if (phase == AX_CURRENTS)
        run_currents(kernel, &step, instance_in(block, pass, false));
    else
        run_vectors(kernel, &step, instance_in(block, pass, false));
}

#define DEFINE_BLOCK_KERNEL(member, phase, kernel, is_ordered)                                     \
    static void kernel##_block(const ax_block *block, ax_pass *pass)                               \
    {                                                                                              \
        run_block(kernel, phase, is_ordered, block, pass);                                         \
    }
AX_SET_KERNELS(DEFINE_BLOCK_KERNEL)

#define LIST_KEY(member, key) key,
static const uint64_t keys[] = {AX_SET_MEMBERS(LIST_KEY)};
enum { N_MEMBERS = sizeof keys / sizeof keys[0] };

#define LIST_KERNEL(member, phase, kernel, is_ordered) [member][phase] = kernel##_block,
static ax_block_kernel *const kernels[N_MEMBERS][AX_N_PHASES] = {AX_SET_KERNELS(LIST_KERNEL)};

#ifdef AX_TABLES_SYMBOL
const ax_kernel_tables AX_TABLES_SYMBOL = {N_MEMBERS, keys, kernels};
#else
__attribute__((visibility("default")))
const ax_kernel_tables ax_native_tables = {N_MEMBERS, keys, kernels};
#endif
