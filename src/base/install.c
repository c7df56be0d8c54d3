#include "base/install.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the program or library that holds this code. Both lie one folder below the prefix. */
static const char *own_file(void)
{
    static const char here = 0;
    struct link_map *map = NULL;
    Dl_info unused;

    dladdr1(&here, &unused, (void **)&map, RTLD_DL_LINKMAP);
    return map && *map->l_name ? map->l_name : "/proc/self/exe";
}

int clr_installed_file(const char *name, char path[PATH_MAX], struct clr_error *err)
{
    char program[PATH_MAX];
    char wanted[2 * PATH_MAX];

    if (!realpath(own_file(), program))
        return clr_fail(err, CLR_CANNOT_RUN, "cannot find %s: %s", own_file(), strerror(errno));
    snprintf(wanted, sizeof wanted, "%s/../" CLR_PRIVATE_DIR "/%s", dirname(program), name);
    if (!realpath(wanted, path))
        return clr_fail(err, CLR_CANNOT_RUN, "cannot find %s: %s; move bin/ and lib/ together",
                        wanted, strerror(errno));
    return 0;
}
