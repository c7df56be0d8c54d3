/* Takes the paths of the recording machine out of texts that are to be shared. All of these return
 * a new text, to free. */
#ifndef CLR_REPORT_HOST_PATHS_H
#define CLR_REPORT_HOST_PATHS_H

#include <stdbool.h>

/* For logs, messages and patches. Of a path only the file's name stays, or else "...". */
char *clr_text_without_paths(const char *text);

/* Drops the folders to search, such as those of -I, and shortens other paths as above. Shortening
 * could change what is built, and sets *may_matter. */
char *clr_options_without_paths(const char *options, bool *may_matter);

/* Shortens the paths in comments and directives, and leaves the code itself alone. It sets
 * *may_matter if the source could build differently without its paths and its -I folders. */
char *clr_source_without_paths(const char *source, bool *may_matter);

#endif
