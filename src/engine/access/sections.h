/* Finds the sections and nodes that a selector's `at` or `on` names in a compiled cell type. */
#ifndef AX_ENGINE_ACCESS_SECTIONS_H
#define AX_ENGINE_ACCESS_SECTIONS_H

#include "engine/access/selector.h"

/* Sets a flag for each selected section. */
axil_status ax_mark_sections(const ax_selector *selector, const ax_cell_type *type,
                             bool *is_selected, axil_error **err);

/* The node whose voltage is the position's. */
int32_t ax_voltage_node_of(const ax_cell_type *type, const ax_named_section *section, double x);

#endif
