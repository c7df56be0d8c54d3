#include "tools/run/result.h"

#include "replay/protocol/printed_message.h"
#include "report/backtrace.h"
#include "report/json.h"

static json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

static void keep_by_name(json_t **object, const char *name, json_t *value)
{
    if (!*object)
        *object = json_object();
    json_object_set_new_nocheck(*object, name, value);
}

static void keep_difference(json_t **differences, const struct clr_difference_message *difference)
{
    g_autofree char *name = clr_is_printed_message(difference)
                                ? g_strdup("printed")
                                : g_strdup_printf("read%zu", difference->output);
    bool is_located = *difference->type;

    /* clang-format off */
    keep_by_name(differences, name, json_pack("{ss so so so so so so so}",
        "output", name,
        "kernel", json_text_or_null(difference->kernel),
        "type", json_text_or_null(difference->type),
        "index", is_located ? json_count(difference->index) : json_null(),
        "value", json_text_or_null(difference->value),
        "recorded", json_text_or_null(difference->recorded),
        "bytes", is_located ? json_count(difference->bytes) : json_null(),
        "cause", json_text_or_null(difference->cause)));
    /* clang-format on */
}

/* The first of a run's calls that differ is the one that its `call` names. */
static void keep_call(json_t **calls, const struct clr_difference_message *difference)
{
    g_autofree char *name = g_strdup_printf("%zu %s", difference->record, difference->aspect);

    /* clang-format off */
    keep_by_name(calls, name, json_pack("{so so so so so so}",
        "call", json_text(difference->call),
        "record", json_count(difference->record),
        "subject", json_text(difference->subject),
        "aspect", json_text(difference->aspect),
        "value", json_text(difference->value),
        "recorded", json_text(difference->recorded)));
    /* clang-format on */
}

static int keep(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct clr_run_findings *findings = context;
    const struct clr_time_message *time = &message->time;

    if (message->kind == CLR_MESSAGE_DIFFERENCE && *message->difference.aspect) {
        if (message->difference.fails)
            keep_call(&findings->calls, &message->difference);
    } else if (message->kind == CLR_MESSAGE_DIFFERENCE) {
        keep_difference(&findings->differences, &message->difference);
    } else if (message->kind == CLR_MESSAGE_TIME) {
        keep_by_name(&findings->times, time->name,
                     json_pack("{so sb so sf}", "name", json_text(time->name), "build",
                               (int)time->is_build, "count", json_count(time->count), "seconds",
                               (double)time->nanoseconds / 1e9));
    } else {
        return clr_fail_garbled(err);
    }
    return 0;
}

struct clr_listener clr_run_findings_listener(struct clr_run_findings *findings)
{
    return (struct clr_listener){.take = keep, .context = findings};
}

void clr_run_findings_clear(struct clr_run_findings *findings)
{
    json_decref(findings->differences);
    json_decref(findings->calls);
    json_decref(findings->times);
    g_free(findings->backtrace);
}

int clr_run_exit_status(const struct clr_report_message *report)
{
    if (report->code)
        return (int)report->code;
    if (strcmp(report->status, "differs") == 0)
        return CLR_FAILED;
    return strcmp(report->status, "inconclusive") == 0 ? CLR_CANNOT_RUN : CLR_OK;
}

static json_t *values_of(json_t *object)
{
    json_t *list = json_array();
    const char *name;
    json_t *value;

    json_object_foreach (object, name, value)
        json_array_append(list, value);
    return list;
}

char *clr_run_json(const struct clr_report_message *report, const struct clr_run_findings *findings,
                   const struct clr_device_message *device)
{
    json_t *first = json_object_iter_value(json_object_iter(findings->calls));
    const char *call = first ? json_string_value(json_object_get(first, "call")) : report->call;

    /* clang-format off */
    return json_line(clr_with_backtrace(json_pack(
        "{so so so so so so so so so so so sb so so so so so so so}",
        "status", json_text(report->status),
        "launches", json_count(report->launches),
        "set_arg_calls", json_count(report->set_arg_calls),
        "outputs_checked", json_count(report->outputs_checked),
        "outputs_unchecked", json_count(report->outputs_unchecked),
        "outputs_differing", json_count(report->outputs_differing),
        "bytes_masked", json_count(report->bytes_masked),
        "elements_tolerated", json_count(report->tolerated),
        "differences", values_of(findings->differences),
        "calls_differing", values_of(findings->calls),
        "profile", values_of(findings->times),
        "complete", (int)report->complete,
        "unrecorded", json_texts(report->unrecorded),
        "platform", json_text(device->platform),
        "device", json_text(device->name),
        "error", json_text(report->code ? report->message : NULL),
        "reason", json_text_or_null(report->reason),
        "call", json_text(call && *call ? call : NULL),
        "wrapper_status", findings->wrapper ? json_integer(findings->wrapper->status) : json_null()),
        findings->backtrace));
    /* clang-format on */
}

char *clr_edit_json(const struct clr_report_message *report, const char *output,
                    const struct clr_device_message *device)
{
    return json_line(json_pack("{ss so so so so so}", "status", "written", "output",
                               json_text(output), "launches", json_count(report->launches),
                               "outputs_changed", json_count(report->outputs_differing), "platform",
                               json_text(device->platform), "device", json_text(device->name)));
}
