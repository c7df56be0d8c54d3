#include "tools/log/filter.h"

#include "base/texts.h"

/* It takes a launch as a patch names it, too. */
static bool parse_launches(struct clr_log_filter *filter, const char *text)
{
    g_auto(GStrv) ends = g_strsplit(text + (*text == '@'), "-", 2);

    if (!ends[0] ||
        !g_ascii_string_to_unsigned(ends[0], 10, 0, INT64_MAX, &filter->first_launch, NULL))
        return false;
    if (!ends[1])
        filter->last_launch = filter->first_launch;
    return !ends[1] || !*ends[1] ||
           g_ascii_string_to_unsigned(ends[1], 10, filter->first_launch, INT64_MAX,
                                      &filter->last_launch, NULL);
}

int clr_log_filter_init(struct clr_log_filter *filter, const struct clr_calls_options *options,
                        struct clr_error *err)
{
    *filter = (struct clr_log_filter){.options = options, .last_launch = UINT64_MAX};
    if (options->launches && !parse_launches(filter, options->launches))
        return clr_fail(
            err, CLR_BAD_INPUT,
            "--launches takes A, A-B or A-, counting upwards; see `clreplay calls --help`");
    return 0;
}

static bool matches_any(const char *const *patterns, const char *name)
{
    if (!patterns || !*patterns)
        return true;
    while (*name && *patterns && !clr_glob_matches(*patterns, name))
        patterns++;
    return *name && *patterns;
}

bool clr_filter_admits(const struct clr_log_filter *filter, const char *function, uint64_t thread,
                       uint64_t launches)
{
    const struct clr_calls_options *options = filter->options;

    return launches >= filter->first_launch && launches <= filter->last_launch &&
           (!options->thread || options->thread == thread) &&
           matches_any(options->functions, function);
}

bool clr_filter_admits_kernel(const struct clr_log_filter *filter, const char *kernel)
{
    return matches_any(filter->options->kernels, kernel);
}

bool clr_filter_shows(const struct clr_log_filter *filter, const struct clr_log_entry *entry)
{
    bool has_failed = entry->state == CLR_CALL_NEVER_RETURNED ||
                      (entry->state != CLR_CALL_IS_OPEN && entry->status < 0);

    return (has_failed || !filter->options->failed) &&
           clr_filter_admits_kernel(filter, entry->kernel->str);
}

void clr_filter_take(struct clr_log_filter *filter, const struct clr_record *record)
{
    if (record->kind == CLR_KERNEL)
        filter->has_found_kernel |= clr_filter_admits_kernel(filter, record->kernel.name);
    else if (record->kind == CLR_THREAD)
        filter->has_found_thread |= record->thread.id == filter->options->thread;
}

int clr_filter_check(const struct clr_log_filter *filter, uint64_t launches, struct clr_error *err)
{
    const struct clr_calls_options *options = filter->options;

    if (options->launches && filter->first_launch >= launches)
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no launch %zu; the trace has %zu, counted from 0",
                        filter->first_launch, launches);
    if (options->kernels && *options->kernels && !filter->has_found_kernel)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the trace has no kernel \"%s\"; `clreplay info` lists its kernels",
                        *options->kernels);
    if (options->thread && !filter->has_found_thread)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the trace has no thread %zu; a log shows its threads as T1, T2 and so on, "
                        "if it has the program's own calls",
                        options->thread);
    return 0;
}
