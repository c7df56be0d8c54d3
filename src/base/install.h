#ifndef CLR_BASE_INSTALL_H
#define CLR_BASE_INSTALL_H

#include "base/error.h"

#include <limits.h>

/* Finds one of clreplay's private files, relative to the running program. */
int clr_installed_file(const char *name, char path[PATH_MAX], struct clr_error *err);

#endif
