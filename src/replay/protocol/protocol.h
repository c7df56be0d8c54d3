/* What a session and its worker say to each other: msgpack over a socket, a shared page for the
 * progress, and shared memory for bulk data.
 *
 * A worker lists its devices, sends READY, and then serves requests in order. For each it may send
 * notes and answers, and it ends each with a REPORT. */
#ifndef CLR_REPLAY_PROTOCOL_PROTOCOL_H
#define CLR_REPLAY_PROTOCOL_PROTOCOL_H

#include "base/texts.h"
#include "graph/op.h"
#include "replay/protocol/run_messages.h"
#include "replay/protocol/step_messages.h"
#include "replay/protocol/sweep_messages.h"
#include "replay/protocol/triage_messages.h"
#include "trace/codec/functions.h"

#include <msgpack.h>
#include <stdatomic.h>

enum { CLR_CHANNEL_FD = 3, CLR_PROGRESS_FD, CLR_SHARED_FD };

/* Half of them are for builds, and half for measures. */
#define CLR_MAX_POOL_THREADS 16

/* clang-format off */
/* Each request has a function in the worker: see replay/worker/server.h. */
#define CLR_REQUESTS(K) \
    K(LOAD, load_trace) CLR_RUN_REQUESTS(K) CLR_STEP_REQUESTS(K) CLR_SWEEP_REQUESTS(K) \
    CLR_TRIAGE_REQUESTS(K)
#define CLR_MESSAGE_KINDS(K) \
    K(DEVICE, device) K(READY, ready) K(NOTE, note) K(REPORT, report) CLR_REQUESTS(K) \
    CLR_RUN_ANSWERS(K) CLR_STEP_ANSWERS(K) CLR_SWEEP_ANSWERS(K) CLR_TRIAGE_ANSWERS(K)

/* These are spelled as their flags take them, and `rules` has the text of --bounds: see tolerance.h. */
#define CLR_TOLERANCE_FIELDS(F) \
    F(text, ulp) F(text, rtol) F(text, atol) F(text, type) F(text, rules)

#define CLR_FIELDS_device(F) \
    F(uint, platform_index) F(uint, index) F(text, platform) F(text, name) F(text, driver) \
    F(text, version) F(text, type) \
    F(text, limits) /* See limits_text.h. */
#define CLR_FIELDS_ready(F) \
    F(uint, platforms)
#define CLR_FIELDS_load_trace(F) \
    F(uint, device) /* This is its index in the driver. */ F(text, trace)
#define CLR_FIELDS_note(F) \
    F(text, text)
#define CLR_FIELDS_report(F) \
    F(uint, code) F(text, message) F(uint, cause) \
    F(uint, driver_failed)      /* A careful request would tell in which command. */ \
    F(sint, command_error)      /* A command has ended with this status, unless it is 0. */ \
    F(uint, needs_fresh_worker) /* See clr_server_check_fresh. */ \
    F(numbers, shared_sizes)    /* See clr_server_share. */ \
    F(numbers, shared_shapes)   /* See clr_server_share_array. */ \
    /* These are for the requests that replay a trace. */ \
    F(text, status) F(uint, complete) F(texts, unrecorded) \
    F(uint, launches) F(uint, set_arg_calls) F(uint, outputs_checked) F(uint, outputs_differing) \
    F(uint, outputs_unchecked) F(uint, bytes_masked) F(uint, tolerated) \
    F(uint, sampled)      /* So many commands differ where a stored baseline has no values. */ \
    F(uint, kept_launches) F(uint, changed_bytes) /* These are for KEEP. */ \
    F(uint, digest)       /* This is a hash of all outputs. */ \
    F(text, reason)       /* This says why the replay is inconclusive. */ \
    F(uint, has_varied)   /* Something has varied between the replays in the history. */ \
    F(text, refused_call) /* The driver has refused this call, and states no limit for it. */ \
    F(text, refusal)      /* That call had this status. */ \
    F(uint, has_replayed_calls) F(uint, doubts_pointers) \
    F(uint, needs_portable) /* The calls cannot be replayed here: ask again, for `portable`. */ \
    F(uint, is_final)       /* A call had differed before, so this failure needs no excuse. */ \
    /* The host fills these in after a fault. The exit status is as a shell gives it. */ \
    F(uint, exit_status) F(uint, build_failed) F(uint, record) F(uint, launch) F(text, kernel) \
    F(text, call)
/* clang-format on */

#define CLR_MESSAGE_ENUM(KIND, name) CLR_MESSAGE_##KIND,
enum clr_message_kind { CLR_MESSAGE_KINDS(CLR_MESSAGE_ENUM) };

#define CLR_MESSAGE_STRUCT(KIND, name) \
    struct clr_##name##_message { \
        CLR_FIELDS_##name(CLR_MEMBER) \
    };
CLR_MESSAGE_KINDS(CLR_MESSAGE_STRUCT)

/* The replay of calls cannot give allocations their recorded addresses, so it fails on a program
 * that disguises its pointers. A portable replay that moves them too shows whether that is why. */
enum clr_pointer_trust {
    CLR_POINTERS_DOUBTED, /* A run of the calls whose outputs differ stops, with `doubts_pointers`.
                           */
    CLR_POINTERS_TRUSTED,
    CLR_POINTERS_MOVED, /* This is for that portable replay. */
};

#define CLR_MESSAGE_MEMBER(KIND, name) struct clr_##name##_message name;
struct clr_message {
    enum clr_message_kind kind;
    bool careful;  /* A request with this waits after each command, so that a fault names it. */
    bool portable; /* A request with this does not replay the program's own calls. */
    enum clr_pointer_trust pointers;
    bool sets_up; /* Later requests need this one, so the worker ends if it fails. */
    union {
        char fields;
        CLR_MESSAGE_KINDS(CLR_MESSAGE_MEMBER)
    };
};

/* Appends the message to `bytes`. */
void clr_message_pack(GByteArray *bytes, const struct clr_message *message);

enum clr_arrival { CLR_MESSAGE_WHOLE, CLR_MESSAGE_PARTIAL, CLR_MESSAGE_GARBLED };

/* Takes the first message off `bytes`, if it is whole. Its texts live in the zone. */
enum clr_arrival clr_message_take(GByteArray *bytes, struct clr_message *message,
                                  msgpack_zone *zone);

/* Waking a process can take as long as a short request. So where the device leaves the CPU idle,
 * each side first looks for the other's message for a moment, without sleeping. */
void clr_spin_until_readable(int socket, gint64 microseconds);

/* What a worker is doing, kept where the session can still read it after a crash. */
struct clr_progress {
    _Atomic uint64_t ticks;    /* The watchdog needs to see this change. */
    _Atomic bool patient;      /* It starts, reads or builds, which gives no ticks. */
    _Atomic uint64_t timeouts; /* One wait may take so many times the timeout, if that is more. */
    bool in_op;
    bool replays_calls;
    bool awaits_callback;   /* The call has returned, and its callback is yet to come. */
    bool may_hide_pointers; /* See enum clr_pointer_trust. */
    uint32_t function;      /* Unless it is 0, the op is a call of clr_functions[function - 1]. */
    enum clr_op_kind op;
    uint64_t record, launch;
    char kernel[1024];
    const char *kernel_copied; /* This is the worker's own pointer to that name. */
    uint64_t launches, set_arg_calls;
    uint64_t all_launches; /* The trace has so many, unless this is 0. */

    bool in_point;           /* A sweep is past the work that all points share. */
    uint64_t points_started; /* This counts the request's points. */
    bool tried_batching, batched;
    bool build_failed;
    char unrecorded[1024]; /* Each line names a gap in the trace, which may kill the worker. */
    bool is_dirty;         /* New memory is not zeros in this replay. */
    bool checking_replay;  /* A sweep is replaying the unpatched trace. */
    uint64_t trial;        /* It is 0 unless --verify is trying a launch on changed memory. */
};

static inline void clr_progress_tick(struct clr_progress *progress, bool patient)
{
    atomic_store_explicit(&progress->patient, patient, memory_order_relaxed);
    atomic_store_explicit(&progress->ticks,
                          atomic_load_explicit(&progress->ticks, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

void clr_progress_show(struct clr_progress *progress, const struct clr_op *op);
/* `kernel` is NULL unless the call is that launch. */
void clr_progress_show_call(struct clr_progress *progress, const struct clr_function *function,
                            uint64_t record, const char *kernel, uint64_t launch);
/* Returns NULL unless it shows a call. */
const char *clr_progress_function(const struct clr_progress *progress);
/* Returns a text to free, such as "launch 3 (kernel blur, record 17)". */
char *clr_progress_describe(const struct clr_progress *progress);

#endif
