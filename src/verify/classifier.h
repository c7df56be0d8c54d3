/* Gives a difference its kind. Each number that differs needs an excuse, or the whole is wrong. The
 * evidence is the kernel's source, the values, the earlier replays and the examination. */
#ifndef CLR_VERIFY_CLASSIFIER_H
#define CLR_VERIFY_CLASSIFIER_H

#include "verify/kinds.h"
#include "verify/stability.h"

#define CLR_VARIES_EVIDENCE "these elements change between runs of one driver"

struct clr_classifier {
    struct clr_probe_cache *probes;
    struct clr_history *history; /* Without a file behind it, no examination follows. */
    GHashTable *arithmetic;      /* See verify/kernel_arithmetic.h. */
    GHashTable *appends;         /* See verify/atomics.h. */
    /* What varies does so on a trusted driver, and not on the candidate alone. */
    bool has_witness;
};

void clr_classifier_init(struct clr_classifier *classifier, struct clr_probe_cache *probes,
                         struct clr_history *history, bool has_witness);
void clr_classifier_clear(struct clr_classifier *classifier);

struct clr_classification {
    enum clr_difference_kind kind;
    char *evidence;   /* The caller frees it. */
    bool is_in_doubt; /* The history now asks for an examination. */
    size_t first;     /* If it is wrong, this byte is the first that has no excuse. */
};

/* The observation has had its ruling. `differing` is what its `wrong` was before that. */
struct clr_classification clr_classify(const struct clr_classifier *classifier,
                                       const struct clr_output *output,
                                       const struct clr_observation *observation,
                                       const unsigned char *differing, enum clr_ruling ruling);

#endif
