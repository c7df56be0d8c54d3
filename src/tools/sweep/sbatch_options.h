/* Shares out the user's --sbatch options between the job array and its merge. */
#ifndef CLR_TOOLS_SWEEP_SBATCH_OPTIONS_H
#define CLR_TOOLS_SWEEP_SBATCH_OPTIONS_H

#include "base/texts.h"

struct clr_sbatch_options {
    GPtrArray *common; /* the words for both jobs */
    /* These are the last values of --array and --dependency, in any spelling, or NULL. */
    char *array, *dependency;
};

struct clr_sbatch_options clr_sbatch_options_of(struct clr_texts words);
void clr_sbatch_options_clear(struct clr_sbatch_options *options);

#endif
