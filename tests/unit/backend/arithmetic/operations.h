/* One way to call the kernels' arithmetic, whatever it was compiled for. */
#ifndef AX_TESTS_OPERATIONS_H
#define AX_TESTS_OPERATIONS_H

enum { N_OPERANDS = 8 }; /* A multiple of every vector's width. */

typedef enum { EXP, LOG, POW, SQRT, FLOOR, TRUNC, COMPARE, EACH, CURVE, RANDOM } operation;

typedef struct operands {
    double values[4][N_OPERANDS];
    const double *table;
    unsigned long long seed;
} operands;

typedef void operate_fn(operation what, const operands *in, double out[N_OPERANDS]);
operate_fn operate_baseline, operate_avx2, operate_avx512, operate_scalar;

#endif
