/* Standard output as an output file. The command writes a temporary file like any other, and that
 * goes out once the command ends. All else that is printed meanwhile goes to stderr. */
#ifndef CLR_CLI_STANDARD_OUTPUT_H
#define CLR_CLI_STANDARD_OUTPUT_H

#include "base/error.h"

#include <stdbool.h>

/* Whether the name is -, /dev/stdout or the like. */
bool names_standard_output(const char *path);

/* Returns the path to write in its place, or NULL. Call it once at most. */
const char *divert_standard_output(struct clr_error *err);
bool is_diverted_output(const char *path);

/* The text with "standard output" for that path, to free. */
char *naming_standard_output(const char *text);

/* Sends the file, if the command has written it. */
int send_diverted_output(struct clr_error *err);

#endif
