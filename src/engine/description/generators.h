/* The readers of generators and drives. */
#ifndef AX_ENGINE_DESCRIPTION_GENERATORS_H
#define AX_ENGINE_DESCRIPTION_GENERATORS_H

#include "engine/description/field.h"
#include "engine/generators/drives.h"

/* generators.c: finds the one of these keys that the object has. */
#define AX_FIND_KIND(object, kind, ...)                                                            \
    ax_find_kind(object, (const char *const[]){__VA_ARGS__, NULL}, kind)
axil_status ax_find_kind(const ax_field *object, const char *const *keys, ax_field *kind);

/* `kind` is a member "poisson", "regular" or "external". */
axil_status ax_read_generator(const ax_field *kind, const ax_generator **out);

/* populations.c: a list with a list of times for each cell. */
axil_status ax_read_trains(const ax_field *trains, ax_arena *arena, const ax_spike_spec **spikes,
                           int64_t *n_spikes);

/* drives.c: an ax_item_fn. */
axil_status ax_read_drive_spec(const ax_field *field, void *drive_spec);

#endif
