#include "replay/worker/calls.h"

#include "graph/calls/expectations.h"
#include "replay/engine/needs.h"
#include "replay/worker/channel.h"

enum { MAX_TOLD = 64, MAX_NOTED = 10 };

#define PORTABLE "so this is a portable replay, which makes other calls than the program did"

int clr_choose_calls(struct clr_server *server, bool *has_calls, struct clr_error *err)
{
    g_autofree char *reason = NULL;

    *has_calls = false;
    if (server->portable)
        return 0;
    if (!server->has_survey) {
        clr_survey_clear(&server->survey);
        if (clr_survey_trace(&server->survey, server->reader, err) < 0)
            return -1;
        server->has_survey = true;
    }
    if (!server->survey.has_calls)
        return 0;
    reason = clr_why_not_calls(server->device, server->reader, &server->survey);
    if (reason)
        clr_channel_note("%s, " PORTABLE, reason);
    *has_calls = !reason;
    return 0;
}

int clr_give_up_calls(struct clr_server *server, const char *reason, struct clr_error *err)
{
    clr_channel_note("%s, " PORTABLE, reason);
    server->report->needs_portable = true;
    return clr_fail(err, CLR_CANNOT_RUN, "the calls cannot be replayed");
}

static void take_deviation(void *context, const struct clr_deviation *deviation)
{
    struct clr_calls_job *job = context;
    const struct clr_call *call = deviation->call;
    bool fails = deviation->strictness == CLR_EVERYWHERE || job->is_own_driver;
    g_autofree char *subject = clr_describe_call(call);
    struct clr_difference_message message = {.command = "a call",
                                             .call = call->function->name,
                                             .subject = subject,
                                             .aspect = deviation->aspect,
                                             .record = call->record,
                                             .kernel = call->kernel,
                                             .launch = call->launch,
                                             .value = deviation->value,
                                             .recorded = deviation->recorded,
                                             .is_own_affair =
                                                 deviation->strictness != CLR_EVERYWHERE};
    GHashTable *told = job->told[fails];

    job->calls_differing += fails;
    if (g_hash_table_size(told) == MAX_TOLD ||
        !g_hash_table_add(told, g_strjoin("\n", subject, deviation->aspect, deviation->value,
                                          deviation->recorded, NULL)))
        return;
    if (fails && job->tells_user && g_hash_table_size(told) <= MAX_NOTED)
        clr_channel_note("%s (record %zu): the %s is %s, and was %s", subject, call->record,
                         deviation->aspect, deviation->value, deviation->recorded);
    message.fails = fails;
    clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_DIFFERENCE, .difference = message});
}

static int take_output(void *context, const struct clr_action *check, const void *bytes,
                       struct clr_error *err)
{
    const struct clr_calls_job *job = context;

    return job->take_output(job->context, check, bytes, err);
}

/* A build may be just what the recording ended in, or all that it did. */
static bool skips_idle_programs(const struct clr_calls_job *job)
{
    const struct clr_survey *survey = &job->server->survey;
    guint count = g_hash_table_size(survey->idle_programs);

    if (job->checks_builds || !count || !survey->launches || survey->ends_in_a_call)
        return false;
    if (job->tells_user)
        clr_channel_note("no kernel is launched from %u of the programs, so they are not built; "
                         "`clreplay compare` builds them too",
                         count);
    return true;
}

static int play(struct clr_calls_job *job, struct clr_error *err)
{
    struct clr_server *server = job->server;
    g_autofree char *reason = NULL;

    server->survey.options = job->options;
    job->is_own_driver = clr_device_recorded(server->device, clr_reader_header(server->reader));
    job->replay = (struct clr_call_replay){
        .device = server->device,
        .reader = server->reader,
        .survey = &server->survey,
        .is_careful = server->careful,
        /* A fault that the program survived on this very driver is no difference. */
        .is_gentle = job->is_own_driver && !server->survey.ends_in_a_fault,
        .skips_idle_programs = skips_idle_programs(job),
        .take_output = take_output,
        .take_deviation = take_deviation,
        .context = job};
    server->progress->replays_calls = true;
    server->progress->may_hide_pointers = server->survey.has_pointers && server->device->is_cpu &&
                                          server->pointers == CLR_POINTERS_DOUBTED;
    server->player = clr_player_new(&job->replay);
    if (clr_player_run(server->player, err) == 0) {
        server->progress->replays_calls = false;
        return 0;
    }
    server->report->is_final = job->calls_differing > 0;
    if (!job->replay.needs_portable || job->calls_differing)
        return -1;
    reason = g_strdup(err->message);
    return clr_give_up_calls(server, reason, err);
}

int clr_replay_calls(struct clr_calls_job *job, struct clr_error *err)
{
    struct clr_server *server = job->server;
    int status = clr_check_limits(server->device, server->ops, err);

    if (status < 0)
        return -1;
    clr_channel_note_gaps(clr_ops_summary(server->ops));
    for (size_t i = 0; i < CLR_COUNT(job->told); i++)
        job->told[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    status = play(job, err);
    for (size_t i = 0; i < CLR_COUNT(job->told); i++)
        g_hash_table_unref(job->told[i]);
    return status;
}
