/* The public functions that compare, check, reduce, trim, pack and export. */
#include "api/objects.h"
#include "api/option_files.h"
#include "base/outfile.h"
#include "tools/baseline/from_stored.h"
#include "tools/compare/sides.h"

/* Each call of this needs one of `end`. */
static struct clr_tool_call begin(struct clr_replay *replay)
{
    clr_replay_begin_tool(replay);
    return (struct clr_tool_call){.trace = clr_replay_trace(replay),
                                  .session = replay->options,
                                  .tolerances = CLR_TOLERANCES_OF(replay->given->replay),
                                  .bounds = replay->given->replay->bounds,
                                  .patches = clr_texts_of_array(replay->patches),
                                  .portable = replay->given->replay->portable,
                                  .result = clr_tool_result_new()};
}

static void publish(struct clr_replay *replay, struct clr_tool_result *result)
{
    GStringChunk *texts = g_string_chunk_new(BUFSIZ);
    g_autofree char *json = json_line(g_steal_pointer(&result->json));

    for (guint i = 0; i < result->notes->len; i++)
        clr_note(replay->options.notes, result->notes->pdata[i]);
    g_clear_pointer(&replay->triage_texts, g_string_chunk_free);
    replay->triage_texts = texts;
    replay->triage = (struct clr_triage_result){
        .status = result->status,
        .code = clr_replay_final_code(replay, result->code),
        .json = g_string_chunk_insert(texts, json ? json : "{}"),
        .text = g_string_chunk_insert(texts, result->text->str),
        .summary = result->summary ? g_string_chunk_insert(texts, result->summary) : NULL,
    };
}

static const struct clr_triage_result *end(struct clr_replay *replay, struct clr_tool_call *call,
                                           bool has_failed)
{
    if (!has_failed)
        publish(replay, &call->result);
    clr_tool_result_clear(&call->result);
    clr_replay_end_tool(replay);
    return has_failed ? NULL : &replay->triage;
}

/* Finds out before long work whether the command's outputs can be written, and cost no file. */
static int check_files(const struct clr_replay *replay, const char *command, const void *own,
                       const char *const *traces, struct clr_error *err)
{
    struct clr_replay_options shared = clr_replay_present_options(replay);
    struct clr_arguments view = clr_options_view(command, &shared, own);
    const struct clr_option_row *row;

    view.operands = traces;
    if (clr_check_option_files(&view, err) < 0)
        return -1;
    for (size_t i = 0; (row = clr_option_at(view.command, i)); i++) {
        bool is_output = row->file >= CLR_WRITES_TRACE;
        struct clr_texts paths = is_output ? clr_option_texts(&view, row) : (struct clr_texts){0};

        if (row->required && !paths.count)
            return clr_fail(err, CLR_BAD_INPUT, "the options have no `%s`", row->about.name);
        if (paths.count && row->file != CLR_WRITES_FOLDER && clr_outfile_try(*paths.items, err) < 0)
            return -1;
    }
    return 0;
}

/* A tool that has a candidate gives that the patches. Others take the trace as it was recorded. */
static int check_call(const struct clr_replay *replay, const char *command, const void *own,
                      struct clr_error *err)
{
    if (!replay->trace)
        return clr_fail(err, CLR_BAD_INPUT, "%s needs a trace; give clr_replay_new one", command);
    if (replay->patches->len && !clr_find_option(clr_find_command(command), "candidate-set"))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s takes a trace as it is, and the replay has patches; unset them, or "
                        "write a patched trace with `clreplay edit` first",
                        command);
    return check_files(replay, command, own, (const char *[]){replay->trace, NULL}, err);
}

const struct clr_triage_result *clr_replay_baseline(struct clr_replay *replay,
                                                    const struct clr_baseline_options *options,
                                                    struct clr_error *err)
{
    struct clr_tool_call call = begin(replay);
    const char *own_trace[] = {call.trace, NULL};
    struct clr_baseline_options own;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return end(replay, &call, true);
    if (!own.traces)
        own.traces = own_trace;
    return end(replay, &call, clr_baseline(&call, &own, err) < 0);
}

const struct clr_triage_result *clr_replay_compare(struct clr_replay *replay,
                                                   const struct clr_compare_options *options,
                                                   struct clr_error *err)
{
    struct clr_tool_call call = begin(replay);
    const char *own_trace[] = {call.trace, NULL};
    struct clr_compare_options own;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return end(replay, &call, true);
    if (!own.traces)
        own.traces = own_trace;
    return end(replay, &call,
               check_files(replay, "compare", &own, own.traces, err) < 0 ||
                   clr_take_sides(&call, &own.baseline, own.baseline_patches,
                                  own.baseline_environment, err) < 0 ||
                   clr_compare(&call, &own, err) < 0);
}

const struct clr_triage_result *clr_replay_bounds(struct clr_replay *replay,
                                                  const struct clr_bounds_options *options,
                                                  struct clr_error *err)
{
    struct clr_tool_call call = begin(replay);
    const char *own_trace[] = {call.trace, NULL};
    struct clr_bounds_options own;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return end(replay, &call, true);
    if (!own.traces)
        own.traces = own_trace;
    return end(replay, &call,
               check_files(replay, "bounds", &own, own.traces, err) < 0 ||
                   clr_bounds(&call, &own, err) < 0);
}

/* These two go by way of a stored baseline, if they get one. */
#define clr_reduce clr_reduce_with_any_baseline
#define clr_export clr_export_with_any_baseline

#define DEFINE_PUBLIC_FUNCTION(name) \
    const struct clr_triage_result *clr_replay_##name(struct clr_replay *replay, \
                                                      const struct clr_##name##_options *options, \
                                                      struct clr_error *err) \
    { \
        struct clr_tool_call call = begin(replay); \
        struct clr_##name##_options own; \
\
        return end(replay, &call, \
                   clr_take_options(&own, sizeof own, options, err) < 0 || \
                       check_call(replay, #name, &own, err) < 0 || \
                       clr_##name(&call, &own, err) < 0); \
    }
CLR_TRACE_TOOLS(DEFINE_PUBLIC_FUNCTION)
