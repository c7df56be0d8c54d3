/* What a rewritten source allows and forbids. */
#ifndef CLR_CLC_BATCH_FEATURES_H
#define CLR_CLC_BATCH_FEATURES_H

/* Text cannot show which branches of an #if are live, but the compiler can: with the first two of
 * these, the source does not build if it has the word in a live place. */
enum clr_batch_feature {
    CLR_BATCH_FORBIDS_PRINTF = 1 << 0,
    CLR_BATCH_FORBIDS_REVEALING = 1 << 1,
    /* Each image2d_t is an array with a layer for each point, or with one layer for all. */
    CLR_BATCH_LAYERS = 1 << 2,
    CLR_BATCH_READ_WRITE_LAYERS = 1 << 3,
    CLR_BATCH_FORBIDS_REAL_PLACES = 1 << 4, /* Layers can be sampled only at whole coordinates. */
    CLR_BATCH_LINKED = 1 << 5, /* The source is linked with others that are rewritten alike. */
};

#endif
