/* Makes the system's archive of hwloc self-contained, under the names in hwloc_isolation.syms.
 *
 * Axil asks hwloc only about processors. Its plug-ins and udev describe other devices, and the
 * plug-ins would call into whichever hwloc the process has loaded, such as MPI's, with our
 * topology. So both are reported as unavailable, which hwloc expects. */
#include <errno.h>
#include <stdio.h>

#pragma GCC visibility push(hidden)

/* The archive is compiled for programs, and cannot reach the C library's variables from inside a
 * shared library. */
FILE *ax_hwloc_stdout, *ax_hwloc_stderr;
char *ax_hwloc_program_name;

void *ax_hwloc_dlopen(const char *path, int flags);
void *ax_hwloc_udev_new(void);
void *ax_hwloc_udev_unref(void *udev);
void *ax_hwloc_udev_device_new(void *udev, const char *subsystem, const char *name);
const char *ax_hwloc_udev_device_property(void *device, const char *key);
void *ax_hwloc_udev_device_unref(void *device);

#pragma GCC visibility pop
#pragma GCC diagnostic ignored "-Wunused-parameter"

__attribute__((constructor)) static void copy_variables(void)
{
    ax_hwloc_stdout = stdout;
    ax_hwloc_stderr = stderr;
    ax_hwloc_program_name = program_invocation_name;
}

void *ax_hwloc_dlopen(const char *path, int flags)
{
    return NULL;
}

void *ax_hwloc_udev_new(void)
{
    return NULL;
}

void *ax_hwloc_udev_unref(void *udev)
{
    return NULL;
}

void *ax_hwloc_udev_device_new(void *udev, const char *subsystem, const char *name)
{
    return NULL;
}

const char *ax_hwloc_udev_device_property(void *device, const char *key)
{
    return NULL;
}

void *ax_hwloc_udev_device_unref(void *device)
{
    return NULL;
}
