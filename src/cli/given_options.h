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

/* Fails if an option that takes one value has got two. */
int check_repeated_options(struct clr_error *err);

#endif
