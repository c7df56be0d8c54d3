#include "tools/derive/workspace.h"

#include "base/outfile.h"
#include "tools/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { COPIED_PART = 256 << 10 };

void clr_workspace_drop_device(struct clr_workspace *workspace)
{
    g_clear_pointer(&workspace->session, clr_session_free);
    g_clear_pointer(&workspace->probes, clr_probe_cache_free);
    g_clear_pointer(&workspace->failed_probes, g_hash_table_unref);
    workspace->device = NULL;
}

int clr_workspace_choose(struct clr_workspace *workspace, const struct clr_session_options *options,
                         const char *trace, struct clr_error *err)
{
    struct clr_session *session = clr_session_new(options);

    clr_workspace_drop_device(workspace);
    workspace->device = clr_session_choose(session, trace, err);
    if (!workspace->device) {
        clr_session_free(session);
        return -1;
    }
    workspace->session = session;
    workspace->probes = clr_probe_cache_new((struct clr_prober){clr_workspace_probe, workspace});
    workspace->failed_probes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return 0;
}

int clr_workspace_open(struct clr_workspace *workspace, const struct clr_session_options *options,
                       const char *trace, bool needs_device, struct clr_error *err)
{
    *workspace = (struct clr_workspace){.reader = clr_reader_open(trace, err)};
    if (!workspace->reader)
        return -1;
    if (clr_workspace_choose(workspace, options, trace, err) < 0 &&
        (needs_device || options->device || err->cause != CLR_CAUSE_NO_DEVICE))
        return -1;
    return clr_scratch_open(&workspace->scratch, NULL, err);
}

void clr_workspace_close(struct clr_workspace *workspace)
{
    clr_workspace_drop_device(workspace);
    g_clear_pointer(&workspace->reader, clr_reader_close);
    clr_scratch_close(&workspace->scratch);
}

int clr_workspace_check(const struct clr_workspace *workspace, struct clr_error *err)
{
    if (!workspace->stop.code)
        return 0;
    *err = workspace->stop;
    return -1;
}

char *clr_workspace_path(struct clr_workspace *workspace)
{
    return g_strdup_printf("%s/%u.cltrace", workspace->scratch.path, workspace->files++);
}

void clr_workspace_discard(char *path)
{
    if (path)
        unlink(path);
    g_free(path);
}

static int fail_to_read(const char *trace, struct clr_error *err)
{
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot read %s: %s", trace,
                            g_strerror(errno));
}

/* It goes in parts, so that the memory does not depend on the trace's size. */
static int copy_file(const char *trace, int from, struct clr_outfile *to, struct clr_error *err)
{
    g_autofree void *part = g_malloc(COPIED_PART);
    ssize_t size;

    while ((size = TEMP_FAILURE_RETRY(read(from, part, COPIED_PART))) > 0)
        if (clr_outfile_write(to, part, (size_t)size, err) < 0)
            return -1;
    return size < 0 ? fail_to_read(trace, err) : clr_outfile_commit(to, "", err);
}

int clr_workspace_deliver(const char *trace, const char *path, struct clr_error *err)
{
    int from = open(trace, O_RDONLY | O_CLOEXEC);
    struct clr_outfile *to;
    int status;

    if (from < 0)
        return fail_to_read(trace, err);
    to = clr_outfile_open(path, err);
    status = to ? copy_file(trace, from, to, err) : -1;
    clr_outfile_close(to);
    close(from);
    return status;
}

/* Takes the path of a request's output, and gives it back if the request has ended well. `report`
 * is NULL if the session has failed. */
static char *output_of(char *path, const struct clr_report_message *report, struct clr_error *err)
{
    if (report && !report->code)
        return path;
    if (report)
        clr_report_error(report, err);
    clr_workspace_discard(path);
    return NULL;
}

/* After a fault it runs the request again, to name the command. */
static char *derive(struct clr_workspace *workspace, const char *trace,
                    const struct clr_message *request, char *path, struct clr_error *err)
{
    struct clr_report_message report;
    bool has_ended =
        clr_session_load(workspace->session, trace, err) == 0 &&
        clr_run(workspace->session, request, (struct clr_listener){0}, &report, err) == 0;

    return output_of(path, has_ended ? &report : NULL, err);
}

/* Here and below, a worker is replaced once it has run kernels that may have written anywhere. */
char *clr_workspace_cut(struct clr_workspace *workspace, const char *trace, uint64_t first,
                        uint64_t last, struct clr_error *err)
{
    char *path = clr_workspace_path(workspace);
    struct clr_message request = {.kind = CLR_MESSAGE_CUT,
                                  .cut = {.sets = clr_session_patches(workspace->session),
                                          .output = path,
                                          .first = first,
                                          .last = last}};

    path = derive(workspace, trace, &request, path, err);
    if (first)
        clr_session_renew(workspace->session);
    return path;
}

char *clr_workspace_truncate(struct clr_workspace *workspace, const char *trace, uint64_t last,
                             struct clr_error *err)
{
    char *path = clr_workspace_path(workspace);
    struct clr_message request = {.kind = CLR_MESSAGE_CUT,
                                  .cut = {.output = path, .last = last, .keeps_start = true}};

    return derive(workspace, trace, &request, path, err);
}

char *clr_workspace_refresh(struct clr_workspace *workspace, const char *trace,
                            struct clr_error *err)
{
    char *path = clr_workspace_path(workspace);
    struct clr_message request = {.kind = CLR_MESSAGE_OBSERVE,
                                  .observe = {.sets = clr_session_patches(workspace->session),
                                              .output = path,
                                              .part = CLR_OBSERVE_READS}};

    path = derive(workspace, trace, &request, path, err);
    clr_session_renew(workspace->session);
    return path;
}

struct clr_device_results *clr_workspace_observe(struct clr_workspace *workspace,
                                                 struct clr_session *session, const char *trace,
                                                 enum clr_observe_part part, size_t margin,
                                                 struct clr_error *err)
{
    char *path = clr_workspace_path(workspace);
    struct clr_texts sets =
        part == CLR_OBSERVE_PROBE ? (struct clr_texts){0} : clr_session_patches(session);
    struct clr_message request = {
        .kind = CLR_MESSAGE_OBSERVE,
        .observe = {.sets = sets, .output = path, .part = part, .margin = margin}};
    struct clr_outcome outcome;
    bool has_ended =
        clr_session_load(session, trace, err) == 0 &&
        clr_session_ask(session, &request, (struct clr_listener){0}, &outcome, err) == 0;
    bool has_run_nothing = has_ended && outcome.report.code && !outcome.progress.launches;

    path = output_of(path, has_ended ? &outcome.report : NULL, err);
    if (part != CLR_OBSERVE_PROBE && !(part == CLR_OBSERVE_BOUNDS && path) && !has_run_nothing)
        clr_session_renew(session);
    return clr_device_results_open(path, err);
}
