/* Gives each cell type that plays waveforms its own variants of those mechanisms. Types that play
 * the same parameters share one. */
#ifndef AX_ENGINE_MODEL_PLAYING_H
#define AX_ENGINE_MODEL_PLAYING_H

#include "engine/model/compile.h"
#include "mechanisms/catalogue.h"

/* Before the catalogue is loaded. Names the variant in each ax_played. */
axil_status ax_request_variants(ax_compiler *compiler, ax_catalogue_request *request);

/* Afterwards. Gives the variants their waveforms, and each ax_played its number among them. */
axil_status ax_fill_variants(ax_compiler *compiler);

#endif
