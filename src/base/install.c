#include "base/install.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int clr_installed_file(const char *name, char path[PATH_MAX], struct clr_error *err)
{
    char program[PATH_MAX];
    char wanted[2 * PATH_MAX];

    if (!realpath("/proc/self/exe", program))
        return clr_fail(err, CLR_CANNOT_RUN, "cannot read /proc/self/exe: %s", strerror(errno));
    snprintf(wanted, sizeof wanted, "%s/../" CLR_PRIVATE_DIR "/%s", dirname(program), name);
    if (!realpath(wanted, path))
        return clr_fail(err, CLR_CANNOT_RUN,
                        "cannot find %s: %s; move bin/ and " CLR_PRIVATE_DIR "/ together", wanted,
                        strerror(errno));
    return 0;
}
