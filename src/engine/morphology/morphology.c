#include "engine/morphology/morphology.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "engine/morphology/asc.h"
#include "engine/morphology/swc.h"

axil_status ax_morphology_read(const char *path, ax_arena *arena, ax_morphology *out,
                               ax_warnings *warnings, axil_error **err)
{
    *out = (ax_morphology){0};
    /* A model reads it again for its fingerprint, and would wait for a second writer. */
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISFIFO(facts.st_mode))
        return ax_fail(err, AXIL_E_INPUT,
                       "%s: is a pipe; expected a file, since a morphology is read more than once",
                       path);
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".swc") == 0)
        return ax_read_swc(path, arena, out, warnings, err);
    if (extension && strcasecmp(extension, ".asc") == 0)
        return ax_read_asc(path, arena, out, warnings, err);
    return ax_fail(err, AXIL_E_INPUT,
                   "%s: unknown morphology format; expected a name that ends in .swc or .asc "
                   "(Neurolucida)",
                   path);
}
