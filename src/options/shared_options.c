/* The options that several commands have. */
#include "graph/passes/vouched_reads.h"
#include "options/table.h"
#include "verify/tolerances.h"

static int parse_define(struct clr_arguments *arguments, const struct clr_option_row *row,
                        const char *text, struct clr_error *err)
{
    g_autofree char *patch = g_strconcat("define:", text, strchr(text, '=') ? "" : "=1", NULL);

    (void)row;
    return clr_arguments_set(arguments, "set", patch, err);
}

const struct clr_option_row clr_patch_rows[] = {
    {{"set", "TARGET=VALUE",
      "Patch KERNEL.ARG, KERNEL@3-9.ARG.FIELD, local-size:KERNEL, global-size:KERNEL, define:NAME, "
      "options, constant:NAME, text:OLD or source:N with a number, (1,2,3,4), null, local:BYTES, "
      "zeros:BYTES, file:PATH, hex:BYTES or expr:recorded*2"},
     CLR_SHARED(patches),
     .file = CLR_READS_PATCH},
    {{"define", "NAME=VALUE", "The same as --set define:NAME=VALUE", 'D'}, .parse = parse_define},
    {{0}},
};

/* The member is one list of all that were given. */
static int parse_reads(struct clr_arguments *arguments, const struct clr_option_row *row,
                       const char *text, struct clr_error *err)
{
    const char *before = arguments->replay->open_loop_reads;
    g_autofree char *list = before ? g_strconcat(before, ",", text, NULL) : g_strdup(text);
    struct clr_spans numbers = {0};
    int status = clr_parse_vouched_reads(text, SIZE_MAX, &numbers, err);

    clr_spans_clear(&numbers);
    if (status == 0)
        clr_option_store(arguments, row, text, list);
    return status;
}

const struct clr_option_row clr_open_loop_rows[] = {
    {{"open-loop", NULL,
      "Use the recorded uploads and arguments even after the host has read a patched value"},
     CLR_SHARED(open_loop),
     .in_label = true},
    {{"open-loop-reads", "READS",
      "The same, after these reads only; also written as --open-loop=read0-3,read7"},
     CLR_SHARED(open_loop_reads),
     .parse = parse_reads,
     .in_label = true},
    {{0}},
};

const struct clr_option_row clr_portable_rows[] = {
    {{"portable", NULL,
      "Replay on one device and thread, with maps as transfers, in place of the program's own "
      "calls"},
     CLR_SHARED(portable)},
    {{0}},
};

const struct clr_option_row clr_device_rows[] = {
    {{"device", "D", "Part of a platform or device name, P:D, or a driver's path", 'd'},
     CLR_SHARED(device),
     .once = true,
     .file = CLR_READS_DRIVER},
    {{0}},
};

const struct clr_option_row clr_worker_rows[] = {
    {{"timeout", "SECONDS",
      "Call a command hung after this long (default 60, but never on Oclgrind; 0 for never)"},
     CLR_SHARED(timeout),
     .zero_is_none = true},
    {{0}},
};

int clr_option_parse_size(struct clr_arguments *arguments, const struct clr_option_row *row,
                          const char *text, struct clr_error *err)
{
    static const char units[] = "KMGT";
    char *end;
    double bytes = g_ascii_strtod(text, &end);
    const char *unit = *end ? strchr(units, g_ascii_toupper(*end)) : NULL;
    g_autofree char *number = NULL;

    if (unit) {
        bytes *= (double)(UINT64_C(1024) << (10 * (unit - units)));
        end += g_ascii_tolower(end[1]) == 'i' ? 2 : 1;
    }
    if ((*end && g_ascii_strcasecmp(end, "B") != 0) || !(bytes >= 1 && bytes < (double)INT64_MAX))
        return clr_option_refuse(row, text, "a size such as 512M or 8G", err);
    number = g_strdup_printf("%zu", (uint64_t)bytes);
    clr_option_store(arguments, row, text, number);
    return 0;
}

const struct clr_option_row clr_sandbox_rows[] = {
    {{"no-sandbox", NULL, "Run the driver and the kernels with all of your rights"},
     CLR_SHARED(no_sandbox)},
    {{"sandbox", NULL, "Confine the driver and the kernels (the default)"}, CLR_SHARED(sandbox)},
    {{"allow", "PATH", "Let the confined driver read and write this file or folder"},
     CLR_SHARED(allow)},
    {{"memory-limit", "SIZE", "The most memory that a worker may use, as in 512M or 8G"},
     CLR_SHARED(memory_limit),
     .parse = clr_option_parse_size},
    {{0}},
};

/* The member is one list of all items of this kind, such as "4,blur*=8". */
static int parse_tolerance(struct clr_arguments *arguments, const struct clr_option_row *row,
                           const char *text, struct clr_error *err)
{
    enum clr_bound_kind kind = (enum clr_bound_kind)(row - clr_tolerance_rows);
    struct clr_texts before = clr_option_texts(arguments, row);
    struct clr_tolerances all = {0};
    g_autofree char *list = NULL;

    if (!*text)
        return clr_fail(err, CLR_BAD_INPUT, "--%s has an empty value", row->about.name);
    if (clr_tolerances_add(&all, kind, before.count ? *before.items : NULL, err) == 0 &&
        clr_tolerances_add(&all, kind, text, err) == 0)
        list = clr_tolerances_list(&all, kind);
    clr_tolerances_clear(&all);
    if (!list)
        return -1;
    clr_option_store(arguments, row, text, list);
    return 0;
}

/* The member has a line for each that was given. */
static int parse_rule(struct clr_arguments *arguments, const struct clr_option_row *row,
                      const char *text, struct clr_error *err)
{
    const char *before = arguments->replay->rules;
    g_autofree char *lines = before ? g_strconcat(before, "\n", text, NULL) : g_strdup(text);
    g_autoptr(GArray) rules = clr_rules_parse(text, err);

    if (!rules)
        return clr_fail_in(err, "--rule %.60s", text);
    clr_option_store(arguments, row, text, lines);
    return 0;
}

const struct clr_option_row clr_tolerance_rows[] = {
    [CLR_BOUND_ULP] = {{"ulp", "N",
                        "Accept a real number this many representable values from the expected "
                        "one; KERNEL=N is for what that kernel writes"},
                       CLR_SHARED(ulp),
                       .parse = parse_tolerance,
                       .in_label = true},
    [CLR_BOUND_RELATIVE] = {{"rtol", "RTOL", "Accept one within ATOL + RTOL * |recorded|"},
                            CLR_SHARED(rtol),
                            .parse = parse_tolerance,
                            .in_label = true},
    [CLR_BOUND_ABSOLUTE] = {{"atol", "ATOL", "The same, for the absolute part"},
                            CLR_SHARED(atol),
                            .parse = parse_tolerance,
                            .in_label = true},
    {{"bounds", "FILE", "Accept what the rules in this file do; `clreplay bounds` proposes one"},
     CLR_SHARED(bounds),
     .once = true,
     .file = CLR_READS_FILE},
    {{"rule", "RULE", "One more line of that file, such as 'append.list unordered'"},
     CLR_SHARED(rules),
     .parse = parse_rule},
    {{"type", "TYPE", "Compare the outputs that kernels take as bytes or structs as this type"},
     CLR_SHARED(type),
     .in_label = true},
    {{0}},
};

const struct clr_option_row clr_json_rows[] = {
    {{"json", NULL, "Print JSON"}},
    {{0}},
};
