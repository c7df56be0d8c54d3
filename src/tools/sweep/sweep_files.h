/* The files that a sweep reads and writes, for the check of replay/session/file_uses.h. */
#ifndef CLR_TOOLS_SWEEP_SWEEP_FILES_H
#define CLR_TOOLS_SWEEP_SWEEP_FILES_H

#include "replay/session/file_uses.h"
#include "replay/session/grants.h"
#include "tools/sweep/definition.h"

/* The files among the values of TARGET=VALUES. */
void clr_uses_read_vary(struct clr_file_uses *uses, const char *option, const char *assignment);
/* A points file, and the files among its cells. */
void clr_uses_read_points(struct clr_file_uses *uses, const char *option, const char *path);

/* A result file and its label. While a sweep runs, it may also use FILE.partial. */
void clr_uses_read_results(struct clr_file_uses *uses, const char *option, const char *path);
void clr_uses_write_results(struct clr_file_uses *uses, const char *option, const char *path);
void clr_uses_write_partial(struct clr_file_uses *uses, const char *option, const char *path);

/* The second grants its saves too. */
void clr_grant_inputs_of_sweep(struct clr_grants *grants, const struct clr_sweep *sweep);
int clr_grant_files_of_sweep(struct clr_grants *grants, const struct clr_sweep *sweep,
                             struct clr_error *err);

int clr_check_files_of_sweep(const struct clr_sweep *sweep, struct clr_error *err);

#endif
