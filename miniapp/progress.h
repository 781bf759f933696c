/* A progress bar on standard error, drawn only if that is a terminal. */
#ifndef AX_MINIAPP_PROGRESS_H
#define AX_MINIAPP_PROGRESS_H

#include <axil/axil.h>
#include <stdbool.h>

/* Zero-initialised, this is a bar that is never drawn. */
typedef struct ax_progress {
    bool enabled, drawn;
    double start_ms, tstop_ms, start_seconds, drawn_seconds;
} ax_progress;

/* From an arbitrary origin. */
double ax_wall_seconds(void);

ax_progress ax_progress_start(double start_ms, double tstop_ms);
void ax_progress_draw(ax_progress *bar, double time_ms);
void ax_progress_erase(ax_progress *bar);

/* If the model has .mod files, draws a line that explains the wait. It is erased like a bar. */
ax_progress ax_announce_compiling(const axil_model *model);

#endif
