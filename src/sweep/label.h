/* What a result file is of, which CSV has no room for. It is kept beside the file, as FILE.json. */
#ifndef CLR_SWEEP_LABEL_H
#define CLR_SWEEP_LABEL_H

#include "sweep/search.h"

struct clr_label {
    char sweep[33]; /* a digest of all that decides the rows; "" if there is no label */
    uint64_t targets;
    uint64_t points, rows;      /* of the whole grid, and how many of them the whole sweep runs */
    uint64_t first, end, count; /* the same for this file's shard */
    char **sets;
};

void clr_label_make(struct clr_label *label, const struct clr_sweep *sweep,
                    const struct clr_job_message *job, const struct clr_space *space,
                    const struct clr_search *search);
void clr_label_clear(struct clr_label *label);

/* These take the result file's path. One that is missing or damaged reads as no label. */
char *clr_label_path(const char *path);
void clr_label_read(struct clr_label *label, const char *path);
int clr_label_write(const struct clr_label *label, const char *path, struct clr_error *err);

#endif
