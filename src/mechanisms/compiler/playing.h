/* Parameters that follow waveforms. Each phase reads such a one as its number times the waveform.
 * Which waveform, and how much noise, are further parameters, so they compile nothing. */
#ifndef AX_COMPILER_PLAYING_H
#define AX_COMPILER_PLAYING_H

#include "mechanisms/compiler/program.h"

/* Once the parameters are listed. A play that names none that can follow is passed over, for the
 * model to explain. */
void ax_declare_plays(ax_symbols *symbols);

/* Whether they need that phase, even if the file has no code for it. */
bool ax_plays_in(const ax_symbols *symbols, ax_phase phase);

/* Comes before a phase's own code. */
void ax_lower_plays(ax_lowering *l, bool is_first_phase);

/* Once storage is chosen. Fills in the played parameters' kept_value. */
void ax_find_kept_values(const ax_program *program);

#endif
