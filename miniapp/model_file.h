/* Loads the model file that the command line names. */
#ifndef AX_MINIAPP_MODEL_FILE_H
#define AX_MINIAPP_MODEL_FILE_H

#include "arguments.h"
#include "json_access.h"

/* Prints the model's warnings. Unless `source` is NULL, it gets the file's own JSON. The caller
 * releases both, also after a failure. */
int ax_load_model(const ax_arguments *arguments, int64_t n_ranks, axil_model **model,
                  json_object **source);

#endif
