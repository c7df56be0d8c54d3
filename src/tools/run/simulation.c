#include "tools/run/simulation.h"

/* Its usual limits are those of a small device, and would only keep traces from being checked. */
static const char *const variables[] = {
    "OCLGRIND_DATA_RACES=1",
    "OCLGRIND_UNIFORM_WRITES=1", /* The values may be equal by chance, as in new memory. */
    "OCLGRIND_UNINITIALIZED=1",
    "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable",
    "OCLGRIND_LOG=",
    "OCLGRIND_INTERACTIVE=0",
    "OCLGRIND_GLOBAL_MEM_SIZE=4000000000",
    "OCLGRIND_CONSTANT_MEM_SIZE=4000000000",
    "OCLGRIND_LOCAL_MEM_SIZE=16777216",
    "OCLGRIND_MAX_WGSIZE=8192",
};

struct clr_session *clr_simulator_open(const struct clr_session_options *options,
                                       const char *library, const char *trace,
                                       struct clr_error *err)
{
    struct clr_session_options own = *options;
    struct clr_session *session;

    own.device = clr_intern(library);
    own.confinement.environment = (struct clr_texts){CLR_COUNT(variables), (void *)variables};
    own.confinement.variables = (struct clr_texts){0};
    own.keep_stdout = false;
    own.keep_log = true;
    own.wrapper = NULL;
    session = clr_session_new(&own);
    if (!clr_session_choose(session, trace, err))
        g_clear_pointer(&session, clr_session_free);
    return session;
}

static int take_finding(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct clr_simulation *result = context;
    const struct clr_finding_message *finding = &message->finding;

    if (message->kind != CLR_MESSAGE_FINDING)
        return clr_fail_garbled(err);
    result->outcome = CLR_SIMULATION_FAULTY;
    g_snprintf(result->reason, sizeof result->reason, "%s in kernel %s, line %zu: %s",
               finding->rule, finding->kernel, finding->line, finding->message);
    return 0;
}

int clr_simulate(struct clr_session *simulator, const char *trace, struct clr_texts patches,
                 struct clr_simulation *result, struct clr_error *err)
{
    struct clr_message request = {
        .kind = CLR_MESSAGE_CHECK,
        .check = {.part = CLR_CHECK_SIMULATED, .sets = patches, .stops_at_first = true}};
    struct clr_listener listener = {take_finding, result};
    struct clr_outcome outcome;

    *result = (struct clr_simulation){.outcome = CLR_SIMULATION_CLEAN};
    clr_grant_patches(clr_session_grants(simulator), patches);
    if (clr_session_load(simulator, trace, err) < 0 ||
        clr_session_ask(simulator, &request, listener, &outcome, err) < 0 ||
        (outcome.report.needs_fresh_worker &&
         clr_session_ask(simulator, &request, listener, &outcome, err) < 0))
        return -1;
    if (result->outcome == CLR_SIMULATION_FAULTY || !outcome.report.code)
        return 0;
    result->outcome = CLR_SIMULATION_FAILED;
    g_snprintf(result->reason, sizeof result->reason, "%.*s",
               (int)strcspn(outcome.report.message, "\n"), outcome.report.message);
    return 0;
}
