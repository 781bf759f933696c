/* A mechanism's description, laid out for people. */
#ifndef AX_MINIAPP_MOD_LISTING_H
#define AX_MINIAPP_MOD_LISTING_H

#include "json_access.h"

/* `mechanism` is what axil_mechanism_inspect gave. Its warnings go to standard error. */
void ax_print_mechanism(json_object *mechanism);

#endif
