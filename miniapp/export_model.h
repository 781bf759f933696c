/* Edits a model file's JSON so that exported tables stand in for its rules. Each call is false for
 * lack of memory. */
#ifndef AX_MINIAPP_EXPORT_MODEL_H
#define AX_MINIAPP_EXPORT_MODEL_H

#include "arguments.h"
#include "json_access.h"

/* Each takes an entry of the model file and the name of its table. */
bool ax_use_edge_table(json_object *projection, const char *file);
bool ax_use_junction_table(json_object *junctions, const char *file);
bool ax_use_spike_table(json_object *population, const char *file);
bool ax_use_position_table(json_object *population, const char *file);

/* Makes the model usable from another folder, and without the command line's --mechanisms and
 * --tstop. Gives an exit status. */
int ax_detach_model(json_object *source, const ax_arguments *arguments);

#endif
