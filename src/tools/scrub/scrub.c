#include "tools/scrub/scrub.h"

char *clr_scrub(struct clr_workspace *workspace, const char *trace, enum clr_scrub_level level,
                GPtrArray *kept, struct clr_error *err)
{
    static int (*const steps[])(struct clr_scrub *, struct clr_error *) = {
        clr_scrub_unwritten, clr_scrub_paths, clr_scrub_padding};
    struct clr_scrub scrub = {.workspace = workspace, .level = level, .kept = kept, .trace = trace};
    char *latest = NULL;
    int status = 0;

    if (!clr_reader_header(workspace->reader)->zeroed)
        g_ptr_array_add(kept, g_strdup("new memory was not zeros when this was recorded, so bytes "
                                       "that nothing wrote may hold freed heap; record it again, "
                                       "without --exact, to be rid of those"));
    for (size_t i = 0; i < CLR_COUNT(steps) && status == 0; i++) {
        status = steps[i](&scrub, err);
        if (scrub.copy) {
            clr_workspace_discard(latest);
            scrub.trace = latest = g_steal_pointer(&scrub.copy);
        }
    }
    if (status < 0)
        g_clear_pointer(&latest, clr_workspace_discard);
    return latest;
}

int clr_scrub_arguments(const char *trace, const struct clr_session_options *options,
                        struct clr_error *err)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    struct clr_session_options quiet = *options;
    struct clr_workspace workspace = {0};
    struct clr_scrub scrub = {
        .workspace = &workspace, .level = CLR_SCRUB_ARGUMENTS, .kept = kept, .trace = trace};
    int status;

    quiet.keep_log = true;
    status = clr_workspace_open(&workspace, &quiet, trace, true, err);
    if (status == 0)
        status = clr_scrub_padding(&scrub, err);
    if (status == 0 && scrub.copy)
        status = clr_workspace_deliver(scrub.copy, trace, err);
    g_free(scrub.copy);
    clr_workspace_close(&workspace);
    return status;
}
