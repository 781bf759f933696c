/* How much memory the process may have. Each is infinite if nothing limits it. */
#ifndef AX_SUPPORT_MEMORY_LIMIT_H
#define AX_SUPPORT_MEMORY_LIMIT_H

/* What it may allocate, touched or not: `ulimit -v` and `ulimit -d`. */
double ax_address_limit_bytes(void);

/* What it may fill: no more than that, nor than the machine's or its cgroup's memory and swap. */
double ax_memory_limit_bytes(void);

/* The lowest limit of a cgroup and its ancestors, in version 1 or 2. The file `listing` is like
 * /proc/self/cgroup, and the folder `mount` like /sys/fs/cgroup. */
double ax_cgroup_limit_bytes(const char *listing, const char *mount);

#endif
