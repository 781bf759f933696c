/* Where an instance lies in a tile. */
#ifndef AX_BACKEND_ADDRESS_H
#define AX_BACKEND_ADDRESS_H

#include <stdint.h>

/* Its mechanism among the plan's, and its position. */
typedef struct ax_address {
    int32_t block, position;
} ax_address;

#endif
