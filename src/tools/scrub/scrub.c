#include "tools/scrub/scrub.h"

#include "tools/scrub/copy_check.h"
#include "tools/scrub/paths.h"
#include "tools/scrub/unwritten.h"

static int check_without_paths(struct clr_workspace *workspace, const char *trace, const char *copy,
                               struct clr_error *err)
{
    struct clr_copy_check check = {.workspace = workspace, .trace = trace};
    enum clr_copy_outcome outcome = clr_check_copy(&check, copy, err);

    clr_copy_check_clear(&check);
    if (outcome == CLR_COPY_OTHER)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "a program of the trace does not do the same without the paths of this "
                        "machine: it uses one as a value, or needs a file that the trace does not "
                        "hold; change its options or source with `clreplay edit`");
    return outcome == CLR_COPY_STOPPED ? -1 : 0;
}

static char *without_paths(struct clr_workspace *workspace, const char *trace,
                           enum clr_scrub_level level, GPtrArray *kept, struct clr_error *err)
{
    char *copy = clr_workspace_path(workspace);
    bool may_matter;

    if (clr_scrub_paths(trace, copy, &may_matter, kept, err) < 0 ||
        (may_matter && level == CLR_SCRUB_CHECKED &&
         check_without_paths(workspace, trace, copy, err) < 0))
        g_clear_pointer(&copy, clr_workspace_discard);
    return copy;
}

char *clr_scrub(struct clr_workspace *workspace, const char *trace, enum clr_scrub_level level,
                GPtrArray *kept, struct clr_error *err)
{
    char *written = NULL;
    char *pathless;
    char *copy = NULL;

    if (!clr_reader_header(workspace->reader)->zeroed)
        g_ptr_array_add(kept, g_strdup("new memory was not zeros when this was recorded, so bytes "
                                       "that nothing wrote may hold freed heap; record it again, "
                                       "without --exact, to be rid of those"));
    if (level == CLR_SCRUB_CHECKED && clr_scrub_unwritten(workspace, trace, &written, err) < 0)
        return NULL;
    pathless = without_paths(workspace, written ? written : trace, level, kept, err);
    clr_workspace_discard(written);
    if (pathless && clr_scrub_padding(workspace, pathless, level, &copy, kept, err) < 0)
        g_clear_pointer(&copy, clr_workspace_discard);
    else if (!copy)
        return pathless;
    clr_workspace_discard(pathless);
    return copy;
}

int clr_scrub_arguments(const char *trace, const struct clr_session_options *options,
                        struct clr_error *err)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    struct clr_session_options quiet = *options;
    struct clr_workspace workspace = {0};
    g_autofree char *copy = NULL;
    int status;

    quiet.keep_log = true;
    status = clr_workspace_open(&workspace, &quiet, trace, true, err);
    if (status == 0)
        status = clr_scrub_padding(&workspace, trace, CLR_SCRUB_ARGUMENTS, &copy, kept, err);
    if (status == 0 && copy)
        status = clr_workspace_deliver(copy, trace, err);
    clr_workspace_close(&workspace);
    return status;
}
