/* The files that a command or a call of the library reads and writes, and the one check, before any
 * work, that writing costs no file that the user did not mean it to. */
#ifndef CLR_REPLAY_SESSION_FILE_USES_H
#define CLR_REPLAY_SESSION_FILE_USES_H

#include "patch/file_kinds.h"
#include "replay/protocol/protocol.h"

struct clr_file_uses;

struct clr_file_uses *clr_file_uses_new(void);
void clr_file_uses_free(struct clr_file_uses *uses);

/* Each of these takes the option that names the files, such as "--set", for messages. */

void clr_uses_read(struct clr_file_uses *uses, const char *option, const char *path);
/* These add the files of a patch's TARGET=VALUE, and of a target and one value. */
void clr_uses_read_patch(struct clr_file_uses *uses, const char *option, const char *assignment);
void clr_uses_read_value(struct clr_file_uses *uses, const char *option, const char *target,
                         const char *value);
/* Adds a program to run, and the files among its arguments. */
void clr_uses_read_program(struct clr_file_uses *uses, const char *option, struct clr_texts words);

void clr_uses_write(struct clr_file_uses *uses, const char *option, const char *path,
                    enum clr_file_kind kind);
/* Adds a file whose name clreplay derives from the option's. It may replace only its own kind. */
void clr_uses_write_beside(struct clr_file_uses *uses, const char *option, const char *path,
                           enum clr_file_kind kind);
/* Adds a stream that is open already. If it leads to a file, no output may replace that. */
void clr_uses_print_to(struct clr_file_uses *uses, const char *name, const char *path);
/* Adds the saves of a sweep's points. Call it after all other writes have been added. */
void clr_uses_write_series(struct clr_file_uses *uses, const char *option, const char *pattern,
                           uint64_t points);

/* Fails if an output is an input or another output, by any name; if it would replace what plainly
 * is something else; or if its ending promises another format. */
int clr_file_uses_check(const struct clr_file_uses *uses, struct clr_error *err);

#endif
