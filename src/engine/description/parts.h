/* The readers of a model file's parts. Those that take `void *` are ax_item_fn. */
#ifndef AX_ENGINE_DESCRIPTION_PARTS_H
#define AX_ENGINE_DESCRIPTION_PARTS_H

#include "engine/description/csv.h"
#include "engine/description/description.h"
#include "engine/description/field.h"

/* location.c */
axil_status ax_read_section_name(const ax_field *field, ax_section_name *name);
axil_status ax_read_region_spec(const ax_field *field, ax_region_spec *region);
axil_status ax_read_site_spec(const ax_field *field, void *site_spec);

/* settings.c */
axil_status ax_read_variable_spec(const ax_field *field, ax_variable_spec *spec);
/* A number in the range, a formula, or a number for each segment. */
axil_status ax_read_painted_value(const ax_field *field, ax_range range, ax_setting *setting);
axil_status ax_read_placed_setting(const ax_field *field, void *item);
axil_status ax_read_insert(const ax_field *field, void *mechanism_spec);
axil_status ax_read_globals(const ax_field *field, void *mechanism_spec);

/* section.c */
axil_status ax_read_section_spec(const ax_field *field, void *section_spec);

/* cell.c */
axil_status ax_read_cell_spec(const ax_field *field, void *cell_spec);

/* slips.c */
axil_status ax_warn_of_slips(const ax_field *root, const ax_description *description);

/* table_field.c */
/* The field is {"file": path}, or the path alone. */
axil_status ax_find_table_path(const ax_field *field, ax_field *file);
/* Fills in the path, the rows and the columns' values. */
axil_status ax_read_table(const ax_field *file, ax_arena *arena, ax_csv_table *table);

/* positions.c */
axil_status ax_read_position(const ax_field *field, void *position);

/* populations.c */
axil_status ax_read_population_spec(const ax_field *field, void *population_spec);

/* projections.c */
axil_status ax_read_projection_spec(const ax_field *field, void *projection_spec);

#endif
