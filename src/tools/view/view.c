/* Writes a trace as one web page. A pass over the file gives all but the device's times and the
 * memory after launches, which come from a replay if there can be one. */
#include "base/outfile.h"
#include "graph/resolve/resolver.h"
#include "report/host_paths.h"
#include "report/markup.h"
#include "report/verdict.h"
#include "report/viewer_page.h"
#include "tools/run/run.h"
#include "tools/run/tool_call.h"
#include "tools/view/array_budget.h"
#include "tools/view/chosen_launches.h"
#include "tools/view/commands.h"
#include "tools/view/programs.h"

enum { DEFAULT_DATA = 16 << 20, MAX_DATA = 256 << 20 };

struct view {
    struct clr_tool_call *call;
    const struct clr_view_options *options;
    uint64_t max_data;
    struct clr_reader *reader;
    struct clr_summary summary;
    struct clr_command_table *commands;
    struct clr_array_list *arrays;
    struct clr_array_budget *budget;
    struct clr_chosen_launches *chosen;
    GPtrArray *programs;
    uint64_t missing;   /* So many commands cannot be listed. */
    const char *lacked; /* The first of them needs this. */

    /* These tell of the replay. The texts are interned. */
    const char *replay_status; /* It is complete, crashed, hung or none. */
    const char *device, *failure;
    uint64_t failed_record;
};

static int observe_record(void *context, struct clr_resolver *resolver,
                          const struct clr_record *record, struct clr_error *err)
{
    clr_command_table_observe(((struct view *)context)->commands, record);
    return clr_resolver_take(resolver, record, err);
}

static int follow_op(void *context, const struct clr_op *op, struct clr_sink next,
                     struct clr_error *err)
{
    struct view *view = context;

    clr_command_table_follow(view->commands, op);
    clr_array_list_follow(view->arrays, op);
    if (op->kind == CLR_OP_MISSING && !view->missing++)
        view->lacked = op->missing;
    if (op->kind == CLR_OP_BUILD)
        g_ptr_array_add(view->programs, clr_ref(op->program));
    if (clr_launch_of(op) && clr_chosen_launches_offer(view->chosen, &op->launch))
        clr_array_list_expect(view->arrays, &op->launch);
    return next.take(next.context, op, err);
}

static int take_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    (void)err;
    clr_array_list_take(((struct view *)context)->arrays, op);
    return 0;
}

static int take_answer(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct view *view = context;
    const struct clr_numbers *times = &message->command_times.times;

    if (message->kind == CLR_MESSAGE_ARGUMENT_CONTENTS) {
        clr_hold_snapshot(view->budget, &message->argument_contents);
        return 0;
    }
    if (message->kind != CLR_MESSAGE_COMMAND_TIMES)
        return clr_fail_garbled(err);
    if (message->command_times.are_first)
        clr_command_table_forget_times(view->commands);
    for (size_t i = 0; i + 2 < times->count; i += 3)
        clr_command_table_time(view->commands, times->items[i], times->items[i + 1],
                               times->items[i + 2]);
    return 0;
}

static int replay_in(struct view *view, struct clr_session *session, struct clr_error *err)
{
    const struct clr_found_device *found = clr_session_choose(session, view->call->trace, err);
    struct clr_message request = {.kind = CLR_MESSAGE_VIEW,
                                  .portable = true,
                                  .view = {.launches = clr_chosen_launches_numbers(view->chosen),
                                           .room = view->budget->room}};
    struct clr_report_message report;

    /* The page can do without a device, but a user who has asked for one's work cannot. */
    if (!found &&
        (err->code != CLR_CANNOT_RUN || view->call->session.device || request.view.launches.count))
        return -1;
    if (!found) {
        view->failure = clr_intern(err->message);
        return 0;
    }
    view->device =
        clr_describe_device(found->facts.name, found->facts.platform, found->facts.driver);
    if (clr_run(session, &request, (struct clr_listener){take_answer, view}, &report, err) < 0)
        return -1;
    if (!report.code) {
        view->replay_status = "complete";
        return 0;
    }
    view->failure = clr_intern(report.message);
    if (report.code == CLR_FAILED) {
        view->replay_status = strcmp(report.status, "hung") == 0 ? "hung" : "crashed";
        view->failed_record = report.record;
    }
    return 0;
}

static int replay(struct view *view, struct clr_error *err)
{
    struct clr_session *session;
    int status;

    if (view->options->no_replay)
        return 0;
    session = clr_session_new(&view->call->session);
    status = replay_in(view, session, err);
    clr_session_free(session);
    return status;
}

static const char *recorded_device(const struct view *view)
{
    const struct clr_header *header = clr_reader_header(view->reader);

    return clr_describe_device(header->device, header->platform, header->driver);
}

static char *describe_replay(const struct view *view)
{
    if (view->failure && strcmp(view->replay_status, "none") != 0)
        return g_strdup_printf("The times end where the replay on %s failed: %s", view->device,
                               view->failure);
    if (view->failure)
        return g_strdup_printf("There are no device times, as the trace could not be replayed: %s",
                               view->failure);
    if (!view->device)
        return g_strdup("There was no replay, so there are no device times.");
    return g_strdup_printf("Times are from a replay on %s.",
                           view->device == recorded_device(view) ? "the same" : view->device);
}

/* Takes the text, which is NULL for no warning. */
static void add_warning(GString *page, char *text)
{
    g_autofree char *shown = text ? clr_text_without_paths(text) : NULL;

    if (shown)
        clr_markup(page, "<p class=\"warning\">%s</p>\n", shown);
    g_free(text);
}

static void add_header(const struct view *view, GString *page)
{
    const struct clr_summary *summary = &view->summary;
    g_autofree char *unrecorded = clr_summary_unrecorded(summary);
    g_autofree char *replay_text = describe_replay(view);
    struct clr_error damage;

    clr_markup(
        page,
        "<header><p class=\"facts\">%zu launch%s, %zu upload%s and %zu output%s, recorded on "
        "%s. <span class=\"replay\">%s</span></p>\n",
        summary->launches, summary->launches == 1 ? "" : "es", summary->inputs,
        summary->inputs == 1 ? "" : "s", summary->outputs, summary->outputs == 1 ? "" : "s",
        recorded_device(view), view->failure ? "" : replay_text);
    if (view->failure)
        add_warning(page, g_strdup(replay_text));
    if (clr_reader_check_whole(view->reader, &damage) < 0)
        add_warning(page, g_strdup("The file is cut off. This is all up to its last whole frame."));
    else if (summary->cut_short)
        add_warning(page, g_strdup_printf("The trace is not complete: %s", summary->cut_short));
    if (unrecorded)
        add_warning(page, g_strdup_printf("These calls are not recorded: %s", unrecorded));
    if (view->missing)
        add_warning(page, g_strdup_printf("The list lacks %zu of the calls. The first needs %s.",
                                          view->missing, view->lacked));
    g_string_append(page, "</header>\n<noscript><p>The rest of this page needs JavaScript. "
                          "<code>clreplay info</code> prints the kernels and their "
                          "arguments.</p></noscript>\n");
}

static json_t *counts_json(const struct view *view)
{
    struct clr_array_counts counts = clr_count_arrays(view->arrays);

    return json_pack("{sI sI sI sI sI}", "whole", (json_int_t)counts.whole, "cut",
                     (json_int_t)counts.cut, "left_out", (json_int_t)counts.left_out, "bytes",
                     (json_int_t)(view->max_data - view->budget->room), "max_bytes",
                     (json_int_t)view->max_data);
}

static int write_page(const struct view *view, struct clr_error *err)
{
    g_autofree char *name = g_path_get_basename(view->call->trace);
    g_autoptr(GString) page = clr_begin_viewer_page(CLR_TRACE_PAGE, name);
    g_autoptr(GString) sources = g_string_new(NULL);
    const GString *arrays = view->budget->blocks;
    json_t *description =
        json_pack("{so so so so sI}", "name", json_text(name), "programs",
                  clr_describe_programs(view->programs, sources), "arrays",
                  clr_array_list_describe(view->arrays), "budget", counts_json(view),
                  "failedRecord", view->failed_record ? (json_int_t)view->failed_record : -1);
    g_autofree char *json = NULL;

    add_header(view, page);
    clr_command_table_write(view->commands, page, description);
    json = json_line(description);
    clr_add_block(page, "description", json, strlen(json));
    clr_add_viewer_script(page, CLR_TRACE_PAGE);
    g_string_append_len(page, sources->str, (gssize)sources->len);
    g_string_append_len(page, arrays->str, (gssize)arrays->len);
    g_string_append(page, "</html>\n");
    return clr_write_file(view->options->output, page->str, page->len, err);
}

static void report_page(const struct view *view)
{
    struct clr_tool_result *result = &view->call->result;
    const char *output = view->options->output;
    struct clr_array_counts counts = clr_count_arrays(view->arrays);
    json_int_t size = clr_size_of_file(output);
    struct clr_error damage;

    if (view->failure) {
        g_autofree char *text = describe_replay(view);

        *text = g_ascii_tolower(*text);
        clr_note(view->call->session.notes, text);
    }
    if (counts.cut || counts.left_out) {
        g_autofree char *text = g_strdup_printf(
            "buffers: %zu whole, %zu cut short and %zu left out; choose some with --buffer, or "
            "raise --max-data",
            counts.whole, counts.cut, counts.left_out);

        clr_note(view->call->session.notes, text);
    }
    if (clr_reader_check_whole(view->reader, &damage) < 0)
        clr_note(view->call->session.notes, damage.message);
    result->status = "written";
    result->json =
        json_pack("{ss so sI sI ss so so so}", "status", result->status, "output",
                  json_text(output), "bytes", size, "launches", (json_int_t)view->summary.launches,
                  "replay", view->replay_status, "device", json_text(view->device), "reason",
                  json_text(view->failure), "buffers", counts_json(view));
    result->summary =
        g_strdup_printf("wrote %s: %zu launches, %lld bytes", output, view->summary.launches, size);
}

static int make_page(struct view *view, struct clr_error *err)
{
    struct clr_route route = {.sink = {.take = take_op, .context = view},
                              .filter = {.pass = follow_op, .context = view},
                              .observe = observe_record,
                              .skips_changes = true};

    if (clr_resolve(view->reader, route, &view->summary, err) < 0)
        return -1;
    clr_array_list_end(view->arrays);
    if (clr_chosen_launches_check(view->chosen, err) < 0 ||
        clr_hold_chosen_arrays(view->budget, err) < 0 || replay(view, err) < 0 ||
        clr_hold_other_arrays(view->budget, err) < 0 || write_page(view, err) < 0)
        return -1;
    report_page(view);
    return 0;
}

int clr_view(struct clr_tool_call *call, const struct clr_view_options *options,
             struct clr_error *err)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(clr_unref);
    struct view view = {.call = call,
                        .options = options,
                        .max_data = options->max_data ? options->max_data : DEFAULT_DATA,
                        .programs = programs,
                        .replay_status = "none"};
    struct clr_texts after = clr_texts_of(options->after);
    int status = -1;

    if (view.max_data > MAX_DATA)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--max-data takes at most 256M, as a browser opens little more; "
                        "`clreplay extract` writes buffers of any size");
    if (options->no_replay && after.count)
        return clr_fail(err, CLR_BAD_INPUT, "--after needs a replay; leave out --no-replay");
    view.chosen = clr_chosen_launches_new(after, err);
    view.reader = view.chosen ? clr_reader_open(call->trace, err) : NULL;
    if (view.reader) {
        view.commands = clr_command_table_new();
        view.arrays = clr_array_list_new(clr_texts_of(options->buffers));
        view.budget = clr_array_budget_new(view.arrays, view.reader, view.max_data);
        status = make_page(&view, err);
        clr_array_budget_free(view.budget);
        clr_array_list_free(view.arrays);
        clr_command_table_free(view.commands);
    }
    clr_summary_clear(&view.summary);
    clr_chosen_launches_free(view.chosen);
    clr_reader_close(view.reader);
    return status;
}
