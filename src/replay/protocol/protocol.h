/* What a session and its worker say to each other: msgpack over a socket, and a shared page.
 *
 * A worker lists its devices, sends READY, and then serves requests in order. For each it may send
 * notes and answers, and it ends each with a REPORT. */
#ifndef CLR_REPLAY_PROTOCOL_PROTOCOL_H
#define CLR_REPLAY_PROTOCOL_PROTOCOL_H

#include "base/texts.h"
#include "graph/op.h"
#include "replay/protocol/run_messages.h"
#include "replay/protocol/sweep_messages.h"
#include "replay/protocol/triage_messages.h"

#include <msgpack.h>
#include <stdatomic.h>

enum { CLR_CHANNEL_FD = 3, CLR_PROGRESS_FD = 4 };

/* Half for builds, half for measures. */
#define CLR_MAX_POOL_THREADS 16

enum clr_job_kind { CLR_JOB_SWEEP, CLR_JOB_OTHER };

/* clang-format off */
/* Each request has a function in the worker: see replay/worker/server.h. */
#define CLR_REQUESTS(K) \
    K(LOAD, load_trace) CLR_RUN_REQUESTS(K) CLR_SWEEP_REQUESTS(K) CLR_TRIAGE_REQUESTS(K)
#define CLR_MESSAGE_KINDS(K) \
    K(DEVICE, device) K(READY, ready) K(NOTE, note) K(REPORT, report) CLR_REQUESTS(K) \
    CLR_RUN_ANSWERS(K) CLR_SWEEP_ANSWERS(K) CLR_TRIAGE_ANSWERS(K) K(JOB, job) K(IDLE, idle) K(TASK, task)

/* As their flags take them: see tolerance.h. */
#define CLR_TOLERANCE_FIELDS(F) \
    F(text, ulp) F(text, rtol) F(text, atol) F(text, type)

#define CLR_FIELDS_device(F) \
    F(uint, platform_index) F(uint, index) F(text, platform) F(text, name) F(text, driver) \
    F(text, version) F(text, type)
#define CLR_FIELDS_ready(F) \
    F(uint, platforms)
#define CLR_FIELDS_load_trace(F) \
    F(uint, device) /* its index in the driver */ F(text, trace)
#define CLR_FIELDS_job(F) \
    F(uint, kind) F(text, trace) F(texts, sets) F(uint, open_loop) \
    F(uint, careful) /* wait after each command */ \
    F(texts, saves) F(text, ulp) F(text, rtol) F(text, atol) F(text, type) \
    F(text, output) \
    F(uint, part) /* of a check or comparison */ F(uint, profile) F(text, timeline) \
    F(text, history) /* the file in which repeated replays keep what they have seen */ \
    F(uint, outputs_only) /* a lockstep runs at full speed, and compares nothing else */ \
    F(uint, first) F(uint, last) /* the launches of a cut */ \
    F(uint, margin) /* the bytes that an observation watches after each buffer */ \
    F(texts, varies) F(texts, cells)
#define CLR_FIELDS_idle(F) \
    F(uint, unused) /* a sweep's worker asks for a task */
#define CLR_FIELDS_task(F) \
    F(numbers, runs) /* of points, as first and count; none ends the job */ F(uint, careful) \
    F(uint, more) /* about how many points will follow */
#define CLR_FIELDS_note(F) \
    F(text, text)
#define CLR_FIELDS_report(F) \
    F(uint, code) F(text, message) F(uint, cause) \
    F(uint, driver_failed) /* and a careful job would tell in which command */ \
    F(text, status) F(uint, complete) F(texts, unrecorded) \
    F(uint, launches) F(uint, set_arg_calls) \
    F(uint, outputs_checked) F(uint, outputs_differing) F(uint, bytes_masked) \
    F(uint, outputs_unchecked) F(text, reason) /* why it is inconclusive */ \
    F(uint, has_varied) /* anything in the job's history */ \
    F(text, refused_call) /* if no limit of the device explains that */ \
    F(uint, tolerated) F(uint, digest) /* of all outputs */ \
    F(uint, build_failed) F(uint, record) F(uint, launch) F(text, kernel) /* of a fault, if it is in one */
/* clang-format on */

#define CLR_MESSAGE_ENUM(KIND, name) CLR_MESSAGE_##KIND,
enum clr_message_kind { CLR_MESSAGE_KINDS(CLR_MESSAGE_ENUM) };

#define CLR_MESSAGE_STRUCT(KIND, name) \
    struct clr_##name##_message { \
        CLR_FIELDS_##name(CLR_MEMBER) \
    };
CLR_MESSAGE_KINDS(CLR_MESSAGE_STRUCT)

#define CLR_MESSAGE_MEMBER(KIND, name) struct clr_##name##_message name;
struct clr_message {
    enum clr_message_kind kind;
    bool careful; /* A request with this waits after each command, so that a fault names it. */
    bool sets_up; /* Later requests need this one, so the worker ends if it fails. */
    union {
        char fields;
        CLR_MESSAGE_KINDS(CLR_MESSAGE_MEMBER)
    };
};

/* Blocks until all is written. False if the other side is gone. */
bool clr_message_send(int descriptor, const struct clr_message *message);

enum clr_arrival { CLR_MESSAGE_WHOLE, CLR_MESSAGE_PARTIAL, CLR_MESSAGE_GARBLED };

/* Takes the first message off `bytes`, if it is whole. Its texts live in the zone. */
enum clr_arrival clr_message_take(GByteArray *bytes, struct clr_message *message,
                                  msgpack_zone *zone);

/* What a worker is doing, kept where the supervisor can still read it after a crash. */
struct clr_progress {
    _Atomic uint64_t ticks; /* the watchdog needs to see this change */
    _Atomic bool patient;   /* starting, reading or building: no ticks to be expected */
    bool in_op;
    enum clr_op_kind op;
    uint64_t record, launch;
    char kernel[1024];
    const char *kernel_copied; /* the worker's interned name */
    uint64_t launches, set_arg_calls;

    bool in_point;           /* of a sweep, as against the work that all points share */
    uint64_t points_started; /* of those in the request */
    bool tried_batching, batched;
    bool build_failed;
    bool is_dirty;        /* new memory is not zeros in this replay */
    bool checking_replay; /* a sweep replays the unpatched trace */
    uint64_t trial;       /* not 0 while --verify tries a launch on changed memory */
};

static inline void clr_progress_tick(struct clr_progress *progress, bool patient)
{
    atomic_store_explicit(&progress->patient, patient, memory_order_relaxed);
    atomic_store_explicit(&progress->ticks,
                          atomic_load_explicit(&progress->ticks, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

void clr_progress_show(struct clr_progress *progress, const struct clr_op *op);
/* As in "launch 3 (kernel blur, record 17)". */
char *clr_progress_describe(const struct clr_progress *progress);

#endif
