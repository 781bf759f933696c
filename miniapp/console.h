/* Exit statuses, and messages for the person at the terminal. */
#ifndef AX_MINIAPP_CONSOLE_H
#define AX_MINIAPP_CONSOLE_H

#include <axil/axil.h>
#include <stdbool.h>

/* The command's functions return one of these, having already said what went wrong. */
enum { AX_EXIT_OK = 0, AX_EXIT_FAILED = 1, AX_EXIT_USAGE = 2 };

/* For ranks other than 0. Their output is dropped, and their complaints wait for ax_agree. */
void ax_mute(void);
bool ax_is_muted(void);

/* Prints "axil: <message>" on standard error. */
__attribute__((format(printf, 1, 2))) void ax_complain(const char *format, ...);

/* A macro, so that static analysis sees which status comes back. */
#define ax_refuse(...) (ax_complain(__VA_ARGS__), AX_EXIT_USAGE)

static inline int ax_no_memory(void)
{
    ax_complain("out of memory");
    return AX_EXIT_FAILED;
}

/* Prints and destroys the error of a library call, if it failed. */
int ax_exit_for(axil_status status, axil_error *error);

/* Says "<path>: cannot <action>". A wrong path is the user's to change; a full disk is a failure.
 */
int ax_refuse_path(const char *path, const char *action, int error);

/* Every rank calls these two. The first gives all the exit status of the lowest rank that failed,
 * and sees that its complaint is printed once. */
int ax_agree(axil_ranks *ranks, int status);
bool ax_on_any_rank(axil_ranks *ranks, bool is_true);

void ax_print_warnings(const axil_model *model);

/* The ending of a regular noun: "s" unless the count is one. */
const char *ax_plural(int64_t count);

#endif
