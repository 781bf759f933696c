#include "support/memory_limit.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static double resource_limit(int resource)
{
    struct rlimit limit;
    bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_set ? (double)limit.rlim_cur : INFINITY;
}

double ax_address_limit_bytes(void)
{
    return fmin(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA));
}

/* Leaves the text empty if the file cannot be read. */
static void read_start(const char *path, char *text, size_t capacity)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, capacity - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        (void)close(file);
}

/* Cuts `group` up. A container may see its own cgroup only as the root, which is tried last. */
static double lowest_from(const char *mount, const char *controller, char *group, const char *name)
{
    double bytes = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX], text[32], *after = NULL;
        if (snprintf(path, sizeof path, "%s%s%s/%s", mount, controller, group, name) >= PATH_MAX)
            continue;
        read_start(path, text, sizeof text);
        double limit = (double)strtoull(text, &after, 10);
        if (after != text)
            bytes = fmin(bytes, limit);
    }
    return bytes;
}

double ax_cgroup_limit_bytes(const char *listing, const char *mount)
{
    static const char first_version[] = ":memory:", second_version[] = "0::";
    char text[2 * PATH_MAX];
    read_start(listing, text, sizeof text);
    double bytes = INFINITY;
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n"), *found = strstr(line, first_version);
        if (strncmp(line, second_version, strlen(second_version)) == 0)
            bytes =
                fmin(bytes, lowest_from(mount, "", line + strlen(second_version), "memory.max"));
        else if (found)
            bytes = fmin(bytes, lowest_from(mount, "/memory", found + strlen(first_version),
                                            "memory.limit_in_bytes"));
    }
    return bytes;
}

double ax_memory_limit_bytes(void)
{
    struct sysinfo machine;
    if (sysinfo(&machine) != 0)
        return ax_address_limit_bytes();
    double bytes = fmin((double)machine.totalram * machine.mem_unit,
                        ax_cgroup_limit_bytes("/proc/self/cgroup", "/sys/fs/cgroup"));
    return fmin(bytes + (double)machine.totalswap * machine.mem_unit, ax_address_limit_bytes());
}
