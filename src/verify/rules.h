/* The rules of a file of bounds. docs/bounds.md has the format. */
#ifndef CLR_VERIFY_RULES_H
#define CLR_VERIFY_RULES_H

#include "clc/types.h"

/* Memory that a kernel reaches through a stored pointer goes by this name of an argument. */
#define CLR_INDIRECT_ARGUMENT "(indirect)"

enum { CLR_MAX_RULES_SIZE = 1 << 20, CLR_MAX_STRIDE = 1024 };

/* One line. Its texts are interned, and a bound that it does not give is 0. */
struct clr_rule {
    const char *kernels, *arguments; /* These are patterns. */
    const struct clr_scalar *type;   /* It is NULL for the argument's own. */
    /* It has a '1' or a '0' for each lane, or is NULL if the rule covers all numbers. */
    const char *lanes;
    size_t stride;

    double ulp, relative, absolute, distance, norm, max_norm;
    double low, high;
    size_t group; /* So many numbers move together; 0 is one element of the argument's type. */
    size_t block; /* They stay within blocks of so many numbers, unless this is 0. */

    unsigned line;
    bool is_for_outputs; /* It does not hold for single commands. */
    bool has_bounds; /* It gives one from `ulp` to `max_norm`, so NaNs are equal, as are zeros. */
    bool ignores;
    bool has_range; /* Any value from `low` to `high` may stand for any other. */
    bool is_unordered;
};

struct clr_rules {
    size_t count;
    const struct clr_rule *items;
};

/* Returns the file's text to free, or NULL if it cannot be read or has a mistake. */
char *clr_rules_read(const char *path, struct clr_error *err);

/* Returns an array of struct clr_rule, or NULL. A message starts with "line N: ". */
GArray *clr_rules_parse(const char *text, struct clr_error *err);

/* The same for a text that may be NULL. The rules last as long as the process, so that comparators
 * can point to them, and equal texts share theirs. */
int clr_rules_intern(const char *text, struct clr_rules *rules, struct clr_error *err);

/* Either name may be NULL, which only `*` matches for a kernel. */
bool clr_rule_matches(const struct clr_rule *rule, const char *kernel, const char *argument);

/* `index` counts the numbers of the buffer. */
static inline bool clr_rule_covers(const struct clr_rule *rule, size_t index)
{
    return !rule->lanes || rule->lanes[index % rule->stride] == '1';
}

/* Appends the rule as a line has it, with its bounds from that column on. */
void clr_append_rule(GString *text, const struct clr_rule *rule, int column);

#endif
