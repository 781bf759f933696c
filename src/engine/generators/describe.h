/* Generators and drives in axil_model_inspect. */
#ifndef AX_ENGINE_GENERATORS_DESCRIBE_H
#define AX_ENGINE_GENERATORS_DESCRIBE_H

#include "engine/generators/generator.h"
#include "support/json_writer.h"

/* Writes the member "generator", and those of its kind. */
void ax_describe_generator(ax_writer *out, const ax_generator *generator);

/* Writes the member "drives". */
void ax_describe_drives(ax_writer *out, const axil_model *model);

#endif
