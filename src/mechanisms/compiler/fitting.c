/* Makes a mechanism's fit, which kernels/fit.h describes, and checks each of its pieces.
 *
 * A cubic goes through a piece's four Chebyshev points, so its error is largest at the ends and in
 * the middle. It is checked there. That would miss a narrow case between the points, so a piece is
 * also refused unless every comparison on the way comes out alike at all of them. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "mechanisms/compiler/setup.h"
#include "mechanisms/kernels/fit.h"

/* Relative. It leaves room for the error between the points checked, and so keeps all below 1e-9.
 */
static const double tolerance = 8e-10;

/* A vector with one refused lane costs more than no fit, so a fit with holes all over is dropped.
 */
enum { MOST_HOLES = 40 };

/* Nodes are evaluated for many pieces at a time: by node, point and piece. */
enum { N_FITTED = 4, N_POINTS = 7, N_PIECES = 16, N_VALUES = N_POINTS * N_PIECES };
_Static_assert(AX_FIT_PIECES % N_PIECES == 0, "batches are whole");

static const double near = 0.19134171618254489, far = 0.46193976625564338; /* cos(k pi / 8) / 2 */

static double point_x(int point)
{
    const double all[N_POINTS] = {near, -near, far, -far, 0, AX_FIT_REACH, -AX_FIT_REACH};
    return all[point];
}

int64_t ax_fit_scratch(const ax_setup_code *code)
{
    return (int64_t)code->n_nodes * (N_VALUES + 1);
}

typedef struct batch {
    const ax_setup_code *code;
    const double *shared;
    double *values;
    int first_piece;
    bool is_refused[N_PIECES];
} batch;

static double *values_of(const batch *now, ax_id id)
{
    return now->values + (int64_t)id * N_VALUES;
}

#define FOR_EACH_VALUE(expression)                                                                 \
    for (int i = 0; i < N_VALUES; i++)                                                             \
        out[i] = (expression);                                                                     \
    return

/* The usual operations get loops of their own, for speed. */
static void evaluate(const batch *now, const ax_node *node, double *restrict out)
{
    const double *a = values_of(now, node->operands[0]), *b = values_of(now, node->operands[1]);
    const double *c = values_of(now, node->operands[2]);
    switch (node->op) {
    case AX_OP_VOLTAGE:
        for (int point = 0; point < N_POINTS; point++)
            for (int i = 0; i < N_PIECES; i++)
                *out++ =
                    (now->first_piece + i + point_x(point) - AX_FIT_ORIGIN) / AX_FIT_PIECES_PER_MV;
        return;
    case AX_OP_ADD:
        FOR_EACH_VALUE(a[i] + b[i]);
    case AX_OP_SUBTRACT:
        FOR_EACH_VALUE(a[i] - b[i]);
    case AX_OP_MULTIPLY:
        FOR_EACH_VALUE(a[i] * b[i]);
    case AX_OP_DIVIDE:
        FOR_EACH_VALUE(a[i] / b[i]);
    case AX_OP_NEGATE:
        FOR_EACH_VALUE(-a[i]);
    case AX_OP_EXP:
        FOR_EACH_VALUE(exp(a[i]));
    case AX_OP_LOOK_UP:
        FOR_EACH_VALUE(now->shared[node->index + (int)a[i]]);
    case AX_OP_INTERPOLATE:
        FOR_EACH_VALUE(now->shared[node->index + (int)a[i]] +
                       b[i] * now->shared[node->index + (int)a[i] + 1]);
    default:
        FOR_EACH_VALUE(ax_apply(node->op, node->index, (double[]){a[i], b[i], c[i]}));
    }
}

static bool has_cases(ax_op op)
{
    return op == AX_OP_LESS || op == AX_OP_AT_MOST || op == AX_OP_EQUAL || op == AX_OP_MIN ||
           op == AX_OP_MAX || op == AX_OP_ABS || op == AX_OP_FLOOR || op == AX_OP_TRUNCATE;
}

/* An absent second operand is zero. */
static double case_of(ax_op op, double a, double b, double result)
{
    return op == AX_OP_FLOOR || op == AX_OP_TRUNCATE ? result : (a > b) - (a < b);
}

static void refuse_changes_of_case(batch *now, ax_id id)
{
    const ax_node *node = &now->code->nodes[id];
    const double *a = values_of(now, node->operands[0]), *b = values_of(now, node->operands[1]);
    const double *result = values_of(now, id);
    for (int piece = 0; piece < N_PIECES; piece++) {
        double first = case_of(node->op, a[piece], b[piece], result[piece]);
        for (int i = piece + N_PIECES; i < N_VALUES; i += N_PIECES)
            now->is_refused[piece] |= case_of(node->op, a[i], b[i], result[i]) != first;
    }
}

/* `y` has the function at each point, N_PIECES apart, and `c` gets every second value. */
static bool fit_cubic(const double *y, double *c)
{
    double even[2], odd[2];
    for (int k = 0; k < 2; k++, y += (ptrdiff_t)2 * N_PIECES) {
        even[k] = (y[0] + y[N_PIECES]) / 2;
        odd[k] = (y[0] - y[N_PIECES]) * (k == 0 ? 0.5 / near : 0.5 / far);
    }
    const double per_square = 1 / (far * far - near * near);
    c[4] = (even[1] - even[0]) * per_square;
    c[6] = (odd[1] - odd[0]) * per_square;
    c[0] = even[0] - c[4] * (near * near);
    c[2] = odd[0] - c[6] * (near * near);
    bool is_close = true;
    for (int point = N_FITTED; point < N_POINTS; point++, y += N_PIECES) {
        double x = point_x(point), cubic = c[0] + x * (c[2] + x * (c[4] + x * c[6]));
        is_close &= isfinite(cubic) && fabs(cubic - *y) <= tolerance * fabs(*y);
    }
    return is_close;
}

static void fit_batch(batch *now, double *rows)
{
    const ax_setup_code *code = now->code;
    for (ax_id id = 1; id < code->n_nodes; id++) {
        if (!(code->nodes[id].dependence & AX_ON_RUN))
            continue;
        evaluate(now, &code->nodes[id], values_of(now, id));
        if (has_cases(code->nodes[id].op))
            refuse_changes_of_case(now, id);
    }
    for (int piece = 0; piece < N_PIECES; piece++, rows += AX_FIT_ROW_VALUES) {
        for (int64_t k = 0; k < code->n_results; k++)
            now->is_refused[piece] |= !fit_cubic(values_of(now, code->results[k]) + piece,
                                                 rows + k / 2 * AX_FIT_TABLE_VALUES + k % 2);
        for (int64_t i = 0; now->is_refused[piece] && i < AX_FIT_ROW_VALUES; i++)
            rows[i] = NAN;
    }
}

/* `fixed` has room for a value of each node. */
static void fill_fixed_values(const batch *now, const ax_setup_inputs *given, double *fixed)
{
    for (ax_id id = 0; id < now->code->n_nodes; id++) {
        const ax_node *node = &now->code->nodes[id];
        fixed[id] =
            id == 0 || node->dependence & AX_ON_RUN ? 0 : ax_setup_value(node, given, fixed);
        for (int i = 0; i < N_VALUES; i++)
            values_of(now, id)[i] = fixed[id];
    }
}

static void narrow_in_place(double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const float value = (float)values[i];
        memcpy((char *)values + i * (int64_t)sizeof value, &value, sizeof value);
    }
}

void ax_fill_fit(const ax_setup_fit *fit, ax_setup_inputs given, double *scratch, double *shared)
{
    double *header = shared + fit->offset, *rows = header + AX_FIT_HEADER_VALUES;
    header[0] = 0;
    if (!given.conditions.fits_rates)
        return;
    given.parameters = given.mechanism->fit_parameters;
    const batch start = {&fit->code, shared, .values = scratch + fit->code.n_nodes};
    fill_fixed_values(&start, &given, scratch);
    int n_holes = 0;
    bool was_refused = false;
    for (int first = 0; first < AX_FIT_PIECES && n_holes <= MOST_HOLES; first += N_PIECES) {
        batch now = start;
        now.first_piece = first;
        fit_batch(&now, rows + (ptrdiff_t)first * AX_FIT_ROW_VALUES);
        for (int piece = 0; piece < N_PIECES; was_refused = now.is_refused[piece++])
            n_holes += now.is_refused[piece] && !was_refused;
    }
    if (n_holes > MOST_HOLES)
        return;
    header[0] = 1;
    if (fit->is_single)
        narrow_in_place(header, AX_FIT_HEADER_VALUES +
                                    (int64_t)(fit->code.n_results + 1) / 2 * AX_FIT_TABLE_VALUES);
}
