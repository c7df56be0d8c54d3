#include "triage/workshop.h"

#include "base/outfile.h"
#include "replay/run.h"

#include <unistd.h>

int clr_workshop_open(struct clr_workshop *workshop, struct clr_error *err)
{
    return clr_scratch_open(&workshop->scratch, NULL, err);
}

void clr_workshop_close(struct clr_workshop *workshop)
{
    clr_scratch_close(&workshop->scratch);
}

char *clr_workshop_path(struct clr_workshop *workshop)
{
    return g_strdup_printf("%s/%u.cltrace", workshop->scratch.path, workshop->files++);
}

static char *make(struct clr_workshop *workshop, struct clr_job_message job, struct clr_error *err)
{
    g_autofree char *path = clr_workshop_path(workshop);
    struct clr_report_message report;

    job.output = job.draft = path;
    if (clr_run(workshop->supervisor, &job, (struct clr_listener){0}, workshop->timeout, &report,
                err) < 0)
        return NULL;
    if (!report.code)
        return g_steal_pointer(&path);
    unlink(path);
    clr_error_set(err, (int)report.code, "%s", report.message);
    return NULL;
}

char *clr_workshop_cut(struct clr_workshop *workshop, const char *trace, uint64_t first,
                       uint64_t last, struct clr_error *err)
{
    return make(workshop,
                (struct clr_job_message){CLR_JOB_CUT, .trace = trace, .first = first, .last = last},
                err);
}

char *clr_workshop_refresh(struct clr_workshop *workshop, const char *trace, struct clr_error *err)
{
    return make(workshop,
                (struct clr_job_message){CLR_JOB_RUN, .trace = trace, .part = CLR_RUN_QUIETLY},
                err);
}

int clr_workshop_deliver(const char *trace, const char *path, struct clr_error *err)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(trace, false, &error);

    if (!file)
        return clr_fail(err, CLR_BAD_INPUT, "%s", error->message);
    return clr_write_file(path, g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                          err);
}
