#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "commands.h"
#include "console.h"

static const double redraw_seconds = 0.1;

double ax_wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A line that wrapped could not be drawn over. */
static int usable_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

static bool can_erase(void)
{
    const char *terminal = getenv("TERM");
    return !ax_is_muted() && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void draw_line(ax_progress *bar, const char *line)
{
    (void)fprintf(stderr, "\r%.*s\033[K", usable_columns(), line);
    bar->drawn = true;
}

ax_progress ax_progress_start(double start_ms, double tstop_ms)
{
    return (ax_progress){.enabled = can_erase() && tstop_ms > start_ms,
                         .start_ms = start_ms,
                         .tstop_ms = tstop_ms,
                         .start_seconds = ax_wall_seconds()};
}

void ax_progress_draw(ax_progress *bar, double time_ms)
{
    double now = ax_wall_seconds();
    if (!bar->enabled || time_ms <= bar->start_ms || now - bar->drawn_seconds < redraw_seconds)
        return;
    static const char full[] = "########################";
    int width = (int)sizeof full - 1;
    double done = fmin(time_ms / bar->tstop_ms, 1);
    double left_seconds = ceil((now - bar->start_seconds) * fmax(bar->tstop_ms - time_ms, 0) /
                               (time_ms - bar->start_ms));
    char line[128];
    (void)snprintf(line, sizeof line, "[%-*.*s] %3d%%  %.1f of %g ms, %.0f:%02.0f left", width,
                   (int)(done * width), full, (int)(done * 100), time_ms, bar->tstop_ms,
                   floor(left_seconds / 60), fmod(left_seconds, 60));
    draw_line(bar, line);
    bar->drawn_seconds = now;
}

void ax_progress_erase(ax_progress *bar)
{
    if (bar->drawn)
        (void)fputs("\r\033[K", stderr);
    bar->drawn = false;
}

ax_progress ax_announce_compiling(const axil_model *model)
{
    ax_progress notice = {0};
    bool has_mod_files = false;
    for (int64_t i = 0; i < axil_model_count(model, AXIL_FILES); i++)
        has_mod_files |= ax_is_mod_file(axil_model_text(model, AXIL_FILES, i));
    if (has_mod_files && can_erase())
        draw_line(&notice, "Setting up, and compiling any mechanisms that are not in the cache...");
    return notice;
}
