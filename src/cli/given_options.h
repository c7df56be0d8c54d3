/* The options of the command line, as they were typed. */
#ifndef CLR_CLI_GIVEN_OPTIONS_H
#define CLR_CLI_GIVEN_OPTIONS_H

#include "cli/cli.h"

struct given_option {
    const GOptionEntry *entry;
    char *value; /* NULL for a flag */
};

/* A copy of the entries, to free. Parsing with it only lists the options that it meets. */
GOptionEntry *listing_entries(const GOptionEntry *entries);

/* Each struct given_option that was met, in order. */
const GArray *given_options(void);

/* Takes the long name. */
bool was_given(const char *name);

/* Of an option that takes one value, the last counts. Of a list, a value that comes again does not
 * count twice. */
bool is_overridden(const struct given_option *option);

/* Fails if an option has two values, where a user would not expect the later to win. */
int check_repeated_options(struct clr_error *err);

#endif
