/* What a result file is of, which CSV has no room for. It is kept beside the file, as FILE.json. */
#ifndef CLR_TOOLS_SWEEP_LABEL_H
#define CLR_TOOLS_SWEEP_LABEL_H

#include "tools/sweep/definition.h"

#include <jansson.h>

struct clr_label {
    char sweep[33]; /* a digest of the trace, patches, points and measures; "" without a label */
    uint64_t targets;
    uint64_t points, rows;      /* of the whole grid, and how many of them the whole sweep runs */
    uint64_t first, end, count; /* this file's shard: its range of points, and how many it runs */
    char **sets;

    /* The labels of release 0.1.0 have neither of these. */
    json_t *settings;   /* a text for each other thing that decides the rows, or NULL */
    GPtrArray *devices; /* the distinct ones that ran points, in the order of their names */
    json_t *launches;   /* the problem size, for --best; it may be NULL */

    /* A sweep can grow only if its label has these. Each object may be NULL. */
    json_t *files;     /* see fingerprint.h */
    json_t *saves;     /* an object whose keys are the escaped FILE of each --save so far */
    json_t *inherited; /* an array of points: see tools/search/method.h, also for `at_once` */
    uint64_t at_once;
    json_t *moves; /* see moves.h */
};

void clr_label_make(struct clr_label *label, const struct clr_sweep *sweep);
void clr_label_clear(struct clr_label *label);

void clr_label_add_device(struct clr_label *label, const char *title);

/* Whether the rows are known to have been held against the recording. */
bool clr_label_is_verified(const struct clr_label *label);

/* Each says what differs, as in "--repeats is 3, and was 5", or returns NULL. To free. The first
 * leaves out the shard and the devices. What a label does not tell is not compared. */
char *clr_label_changes(const struct clr_label *old, const struct clr_label *new);
char *clr_label_device_changes(const struct clr_label *old, const struct clr_label *new);

/* The same, but only for what keeps the old rows from serving in a sweep with more points. */
char *clr_label_obstacles(const struct clr_label *old, const struct clr_label *new);

/* A new object for `saves`. */
json_t *clr_label_saves(const struct clr_sweep *sweep);

/* These take the result file's path. One that is missing or damaged reads as no label, which must
 * be cleared too. */
char *clr_label_path(const char *path);
void clr_label_read(struct clr_label *label, const char *path);
int clr_label_write(const struct clr_label *label, const char *path, struct clr_error *err);

#endif
