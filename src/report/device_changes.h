/* What has changed in the limits and extensions from the baseline's device to the candidate's. */
#ifndef CLR_REPORT_DEVICE_CHANGES_H
#define CLR_REPORT_DEVICE_CHANGES_H

#include "report/json.h"

#include <glib.h>

struct clr_device_change {
    const char *device; /* This describes the baseline. Traces may be from several devices. */
    const char *name;
    /* A list of names has these two, and any other limit the two after them. */
    char **added, **removed;
    char *baseline, *candidate;
};

/* Returns an array of struct clr_device_change. */
GArray *clr_device_changes_new(void);

/* The limits are texts from clr_limits_text. `device` must outlive the changes. */
void clr_device_changes_add(GArray *changes, const char *device, const char *baseline_limits,
                            const char *candidate_limits);

/* These add nothing to a text or a page if there are no changes, from `first` on. */
void clr_device_changes_text(GString *text, const GArray *changes, guint first);
json_t *clr_device_changes_json(const GArray *changes);
void clr_device_changes_html(GString *page, const GArray *changes);

#endif
