#include "console.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Of a rank other than 0, which prints nothing. */
static bool is_muted;
static char last_complaint[8192];

void ax_mute(void)
{
    is_muted = freopen("/dev/null", "w", stdout) != NULL;
}

bool ax_is_muted(void)
{
    return is_muted;
}

void ax_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (is_muted) {
        (void)vsnprintf(last_complaint, sizeof last_complaint, format, arguments);
    } else {
        (void)fputs("axil: ", stderr);
        (void)vfprintf(stderr, format, arguments);
        (void)fputc('\n', stderr);
    }
    va_end(arguments);
}

int ax_exit_for(axil_status status, axil_error *error)
{
    if (status == AXIL_OK)
        return AX_EXIT_OK;
    ax_complain("%s", axil_error_message(error));
    axil_error_destroy(error);
    return status == AXIL_E_INPUT ? AX_EXIT_USAGE : AX_EXIT_FAILED;
}

int ax_refuse_path(const char *path, const char *action, int error)
{
    ax_complain("%s: cannot %s: %s", path, action, strerror(error));
    bool exhausted =
        error == ENOSPC || error == EDQUOT || error == EFBIG || error == ENOMEM || error == EIO;
    return exhausted ? AX_EXIT_FAILED : AX_EXIT_USAGE;
}

int ax_agree(axil_ranks *ranks, int status)
{
    axil_status own = status == AX_EXIT_USAGE ? AXIL_E_INPUT : AXIL_E_PLATFORM;
    axil_error *error = NULL;
    axil_status outcome =
        axil_ranks_agree(ranks, status == AX_EXIT_OK ? AXIL_OK : own, last_complaint, &error);
    if (status == AX_EXIT_OK || is_muted)
        return ax_exit_for(outcome, error);
    /* Rank 0's failure is the one that counts, and it has been printed. */
    axil_error_destroy(error);
    return status;
}

bool ax_on_any_rank(axil_ranks *ranks, bool is_true)
{
    return axil_ranks_agree(ranks, is_true ? AXIL_E_CANCELLED : AXIL_OK, NULL, NULL) != AXIL_OK;
}

void ax_print_warnings(const axil_model *model)
{
    for (int64_t i = 0; i < axil_model_count(model, AXIL_WARNINGS); i++)
        ax_complain("warning: %s", axil_model_text(model, AXIL_WARNINGS, i));
}

const char *ax_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
