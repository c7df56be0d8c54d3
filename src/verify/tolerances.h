/* How far numbers may be from the expected ones: what --ulp, --rtol, --atol, --type and --bounds
 * say. */
#ifndef CLR_VERIFY_TOLERANCES_H
#define CLR_VERIFY_TOLERANCES_H

#include "verify/rules.h"

enum clr_bound_kind { CLR_BOUND_ULP, CLR_BOUND_RELATIVE, CLR_BOUND_ABSOLUTE, CLR_BOUND_KINDS };

/* One item, such as the `4` or the `blur*=8` of --ulp. Its texts are interned. */
struct clr_bound {
    enum clr_bound_kind kind;
    const char *text;
    const char *kernels; /* This is a pattern, or NULL for all outputs. */
    double value;
};

/* It is empty when zeroed. */
struct clr_tolerances {
    GArray *bounds;                    /* These are struct clr_bound, in the order given. */
    const struct clr_scalar *bytes_as; /* What kernels take as bytes has this type, if any. */
    struct clr_rules rules;
    bool is_for_commands; /* Single commands are compared, so the rules for outputs do not hold. */
};

void clr_tolerances_clear(struct clr_tolerances *tolerances);

/* Adds the items of a list such as "4,blur*=8", which may be NULL or empty. */
int clr_tolerances_add(struct clr_tolerances *tolerances, enum clr_bound_kind kind,
                       const char *list, struct clr_error *err);
int clr_tolerances_set_type(struct clr_tolerances *tolerances, const char *type,
                            struct clr_error *err);

/* The items of one kind as one list that means the same, to free. NULL if there are none. */
char *clr_tolerances_list(const struct clr_tolerances *tolerances, enum clr_bound_kind kind);

/* Fails if a pattern matches none of the kernels that the traces launch. A trace that cannot be
 * read might have had the kernel, and its own error follows, so the check then passes. */
int clr_tolerances_check_kernels(const struct clr_tolerances *tolerances, const char *const *traces,
                                 size_t count, struct clr_error *err);

enum { CLR_MAX_RULES = 64 };

/* The bounds on one output. When zeroed, it is compared bit for bit. */
struct clr_bounds {
    bool given; /* The next three are. */
    double ulp, relative, absolute;
    /* The first that covers a number is its rule. Only the last can be without lanes. */
    const struct clr_rule *rules[CLR_MAX_RULES];
    size_t rule_count;
};

/* For what this kernel writes to this argument; both may be NULL. The last item whose pattern
 * matches counts, or else the last that has no pattern. Of the rules, those for outputs come before
 * the others, and later lines before earlier ones. */
struct clr_bounds clr_bounds_for(const struct clr_tolerances *tolerances, const char *kernel,
                                 const char *argument);

#endif
