/* Reading and setting values by selectors in which ' stands for ". */
#ifndef AX_VALIDATION_VARIABLES_H
#define AX_VALIDATION_VARIABLES_H

#include "harness.h"

enum { MOST_VALUES = 128 };

typedef struct numbers {
    int64_t count;
    double at[MOST_VALUES];
} numbers;

/* These fail the test on an error. */
numbers get_values(axil_sim *sim, const char *selector);
double get_value(axil_sim *sim, const char *selector);
void set_values(axil_sim *sim, const char *selector, const double *values, int64_t count);
void set_value(axil_sim *sim, const char *selector, double value);

/* These fail it unless the call is refused with that in its message. */
void assert_get_refused(axil_sim *sim, const char *selector, const char *part);
void assert_set_refused(axil_sim *sim, const char *selector, const double *values, int64_t count,
                        const char *part);

#endif
