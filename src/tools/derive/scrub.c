#include "tools/derive/scrub.h"

#include "tools/derive/sameness.h"
#include "tools/derive/scrub_paths.h"
#include "tools/derive/scrub_unwritten.h"

static int check_without_paths(struct clr_workshop *workshop, const char *trace, const char *copy,
                               struct clr_error *err)
{
    struct clr_sameness sameness = {.workshop = workshop, .trace = trace};
    enum clr_sameness_outcome outcome = clr_sameness_check(&sameness, copy, err);

    clr_sameness_clear(&sameness);
    if (outcome == CLR_COPY_OTHER)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "a program of the trace does not do the same without the paths of this "
                        "machine: it uses one as a value, or needs a file that the trace does not "
                        "hold; change its options or source with `clreplay edit`");
    return outcome == CLR_COPY_STOPPED ? -1 : 0;
}

static char *without_paths(struct clr_workshop *workshop, const char *trace,
                           enum clr_scrub_level level, GPtrArray *kept, struct clr_error *err)
{
    char *copy = clr_workshop_path(workshop);
    bool may_matter;

    if (clr_scrub_paths(trace, copy, &may_matter, kept, err) < 0 ||
        (may_matter && level == CLR_SCRUB_CHECKED &&
         check_without_paths(workshop, trace, copy, err) < 0))
        g_clear_pointer(&copy, clr_workshop_discard);
    return copy;
}

char *clr_scrub(struct clr_workshop *workshop, const char *trace, enum clr_scrub_level level,
                GPtrArray *kept, struct clr_error *err)
{
    char *written = NULL;
    char *pathless;
    char *copy = NULL;

    if (!clr_reader_header(workshop->reader)->zeroed)
        g_ptr_array_add(kept, g_strdup("new memory was not zeros when this was recorded, so bytes "
                                       "that nothing wrote may hold freed heap; record it again, "
                                       "without --exact, to be rid of those"));
    if (level == CLR_SCRUB_CHECKED && clr_scrub_unwritten(workshop, trace, &written, err) < 0)
        return NULL;
    pathless = without_paths(workshop, written ? written : trace, level, kept, err);
    clr_workshop_discard(written);
    if (pathless && clr_scrub_padding(workshop, pathless, level, &copy, kept, err) < 0)
        g_clear_pointer(&copy, clr_workshop_discard);
    else if (!copy)
        return pathless;
    clr_workshop_discard(pathless);
    return copy;
}

int clr_scrub_arguments(const char *trace, const struct clr_supervisor_options *options,
                        struct clr_error *err)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    struct clr_supervisor_options quiet = *options;
    struct clr_workshop workshop = {0};
    g_autofree char *copy = NULL;
    int status;

    quiet.keep_log = true;
    status = clr_workshop_open(&workshop, &quiet, trace, true, err);
    if (status == 0)
        status = clr_scrub_padding(&workshop, trace, CLR_SCRUB_ARGUMENTS, &copy, kept, err);
    if (status == 0 && copy)
        status = clr_workshop_deliver(copy, trace, err);
    clr_workshop_close(&workshop);
    return status;
}
