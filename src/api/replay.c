/* The replay object: its options and patches. */
#include "api/objects.h"
#include "patch/target.h"
#include "replay/protocol/tolerance.h"
#include "tools/sweep/summary.h"

enum { DEFAULT_TIMEOUT = 60 };

const char *clr_version(void)
{
    return CLR_VERSION;
}

int clr_take_options(void *own, size_t size, const void *given, struct clr_error *err)
{
    size_t given_size = given ? *(const size_t *)given : 0;

    memset(own, 0, size);
    if (!given)
        return 0;
    if (given_size < sizeof given_size)
        return clr_fail(err, CLR_BAD_INPUT, "the options' `size` must be their sizeof");
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            return clr_fail(err, CLR_BAD_INPUT,
                            "an option is set that libclreplay %s does not have; get a newer one",
                            CLR_VERSION);
    memcpy(own, given, MIN(size, given_size));
    return 0;
}

static const char *copy(struct clr_replay *replay, const char *text)
{
    return text ? g_string_chunk_insert(replay->copies, text) : NULL;
}

static struct clr_arguments *copy_options(const struct clr_replay_options *options)
{
    struct clr_arguments view = clr_options_view("sweep", options, NULL);
    g_auto(GStrv) packed = clr_options_pack(&view);

    return clr_options_unpack("sweep", clr_texts_of(packed));
}

struct clr_replay *clr_replay_new(const struct clr_trace *trace,
                                  const struct clr_replay_options *options, struct clr_error *err)
{
    struct clr_replay_options own;
    struct clr_replay *replay;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    replay = g_new0(struct clr_replay, 1);
    replay->copies = g_string_chunk_new(BUFSIZ);
    replay->texts = g_string_chunk_new(BUFSIZ);
    replay->patches = g_ptr_array_new_null_terminated(1, g_free, true);
    replay->given = copy_options(&own);
    replay->outputs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    replay->allow = g_strdupv((char **)own.allow);
    replay->options = (struct clr_session_options){
        .device = copy(replay, own.device),
        .timeout = own.timeout == 0 ? DEFAULT_TIMEOUT : MAX(own.timeout, 0),
        .keep_stdout = own.kernel_stdout,
        .notes = {own.note, own.context},
        .confinement = {.no_sandbox = own.no_sandbox,
                        .is_demanded = own.sandbox,
                        .allow = clr_texts_of(replay->allow),
                        .memory_limit = own.memory_limit},
        .leave_signals = !own.stop_on_signals,
    };
    replay->job = (struct clr_job_message){
        .trace = copy(replay, trace ? clr_reader_path(trace->reader) : NULL),
        .open_loop = own.open_loop,
        .ulp = copy(replay, own.ulp),
        .rtol = copy(replay, own.rtol),
        .atol = copy(replay, own.atol),
        .type = copy(replay, own.type),
    };
    if (clr_check_tolerances(CLR_TOLERANCES_OF(&replay->job), &replay->job.trace, trace ? 1 : 0,
                             err) < 0)
        g_clear_pointer(&replay, clr_replay_free);
    for (size_t i = 0; replay && own.patches && own.patches[i]; i++)
        if (clr_replay_set(replay, own.patches[i], err) < 0)
            g_clear_pointer(&replay, clr_replay_free);
    return replay;
}

void clr_replay_free(struct clr_replay *replay)
{
    if (!replay)
        return;
    g_string_chunk_free(replay->copies);
    g_string_chunk_free(replay->texts);
    g_clear_pointer(&replay->triage_texts, g_string_chunk_free);
    g_ptr_array_unref(replay->patches);
    g_strfreev(replay->allow);
    g_hash_table_unref(replay->outputs);
    clr_arguments_free(replay->given);
    clr_sweep_summary_free(replay->sweep);
    g_free(replay);
}

int clr_replay_set(struct clr_replay *replay, const char *patch, struct clr_error *err)
{
    const char *value;
    g_autofree char *spelling = clr_split_assignment(patch, &value, err);
    struct clr_target target = {0};
    int status = spelling ? clr_target_parse(&target, spelling, err) : -1;

    clr_target_clear(&target);
    if (status < 0)
        return clr_fail_in(err, "--set %s", patch);
    g_ptr_array_add(replay->patches, g_strdup(patch));
    return 0;
}

void clr_replay_unset_all(struct clr_replay *replay)
{
    g_ptr_array_set_size(replay->patches, 0);
}

struct clr_job_message clr_replay_job(const struct clr_replay *replay)
{
    struct clr_job_message job = replay->job;

    job.sets = clr_texts_of_array(replay->patches);
    return job;
}
