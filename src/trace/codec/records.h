/* The table of record kinds. Encoding, decoding, type checks and `dump` all come from it.
 * Released traces depend on it: add kinds at the end, and fields at the end of their row. */
#ifndef CLR_TRACE_CODEC_RECORDS_H
#define CLR_TRACE_CODEC_RECORDS_H

#include "trace/codec/schema.h"

/* clang-format off */
#define CLR_RECORD_KINDS(K) \
    K(END,          end,          false) \
    K(TALLY,        tally,        false) \
    K(UNRECORDED,   unrecorded,   false) \
    K(REJECTED,     rejected,     false) \
    K(CONTEXT,      context,      false) \
    K(QUEUE,        queue,        false) \
    K(BUFFER,       buffer,       false) \
    K(SUB_BUFFER,   sub_buffer,   false) \
    K(IMAGE,        image,        false) \
    K(CONTENTS,     contents,     false) \
    K(SAMPLER,      sampler,      false) \
    K(SOURCE,       source,       false) \
    K(BINARY,       binary,       false) \
    K(BUILD,        build,        false) \
    K(BUILD_LOG,    build_log,    false) \
    K(KERNEL,       kernel,       false) \
    K(BAD_ARGUMENT, bad_argument, false) \
    K(RELEASE,      release,      false) \
    K(LAUNCH,       launch,       true) \
    K(WRITE,        write,        true) \
    K(READ,         read,         true) \
    K(COPY,         copy,         true) \
    K(FILL,         fill,         true) \
    K(MAP,          map,          true) \
    K(UNMAP,        unmap,        true) \
    K(MARKER,       marker,       true) \
    K(RESULT,       result,       false) \
    K(REWRITE,      rewrite,      false) \
    K(USER_EVENT,   user_event,   false) \
    K(SET_EVENT,    set_event,    false) \
    K(FLUSH,        flush,        false) \
    K(FINISH,       finish,       false) \
    K(WAIT,         wait,         false) \
    K(PIPE,         pipe,         false) \
    K(ALLOCATION,   allocation,   false) \
    K(STORE,        store,        false) \
    K(LOAD,         load,         false) \
    K(DIGEST,       digest,       false) \
    K(SPIRV,        spirv,        false) \
    K(BUILT_IN,     built_in,     false) \
    K(CONSTANT,     constant,     false) \
    K(INCLUDE,      include,      false) \
    K(COMPILE,      compile,      false) \
    K(LINK,         link,         false) \
    K(WINDOW,       window,       false) \
    K(STALE,        stale,        false) \
    K(REVISION,     revision,     false) \
    K(PATCH,        patch,        false) \
    K(MAPPED,       mapped,       false) \
    K(UNWATCHED,    unwatched,    false) \
    K(THREAD,       thread,       false) \
    K(CALL,         call,         false) \
    K(RETURNED,     returned,     false) \
    K(CALLBACK,     callback,     false) \
    K(LEAVE,        leave,        false) \
    K(SEEN_DEVICE,  seen_device,  false) \
    K(LIMITS,       limits,       false) \
    K(PRINTED,      printed,      false)

/* The kinds marked true above are commands: these fields come before their own. */
#define CLR_FIELDS_command(F)      F(uint, queue) F(uint, event) F(numbers, waits)

/* These follow the own fields of a `call`, a `returned` and a `launch`. They say where and when it
 * was made, which differs from run to run, and so are in no kind's schema. */
#define CLR_FIELDS_stamp(F)        F(uint, site) F(uint, time) F(uint, duration) F(values, frames)

/* A record has at most one payload. */
#define CLR_FIELDS_end(F)          F(text, cut_short) F(uint, exit_status) F(uint, stalled_seconds) \
                                   F(uint, numbered_name)
#define CLR_FIELDS_tally(F)        F(uint, arguments_set)
#define CLR_FIELDS_unrecorded(F)   F(text, call)
#define CLR_FIELDS_rejected(F)     F(text, call)
#define CLR_FIELDS_context(F)      F(uint, id) F(text, platform) F(text, device) F(text, driver) \
                                   F(uint, memory) F(uint, zeroed) F(numbers, devices)
#define CLR_FIELDS_queue(F)        F(uint, id) F(uint, context) F(uint, properties) \
                                   F(uint, device)
#define CLR_FIELDS_buffer(F)       F(uint, id) F(uint, context) F(uint, flags) F(uint, size)
#define CLR_FIELDS_sub_buffer(F)   F(uint, id) F(uint, parent) F(uint, flags) F(uint, offset) \
                                   F(uint, size)
#define CLR_FIELDS_image(F)        F(uint, id) F(uint, context) F(uint, flags) F(uint, type) \
                                   F(uint, order) F(uint, channel_type) F(extent, extent) \
                                   F(uint, pixel_size) F(uint, parent) F(uint, row_pitch)
#define CLR_FIELDS_contents(F)     F(uint, memory) F(payload, data)
#define CLR_FIELDS_sampler(F)      F(uint, id) F(uint, context) F(uint, normalized) \
                                   F(uint, addressing) F(uint, filter)
#define CLR_FIELDS_source(F)       F(uint, id) F(uint, context) F(payload, data)
#define CLR_FIELDS_binary(F)       F(uint, id) F(uint, context) F(payload, data)
#define CLR_FIELDS_build(F)        F(uint, program) F(text, options) F(text, added_options) \
                                   F(numbers, devices)
#define CLR_FIELDS_build_log(F)    F(uint, program) F(payload, data)
#define CLR_FIELDS_kernel(F)       F(uint, id) F(uint, program) F(text, name) F(params, params)
#define CLR_FIELDS_bad_argument(F) F(uint, kernel) F(uint, index) F(uint, size) F(uint, no_pointer)
#define CLR_FIELDS_release(F)      F(uint, id)
#define CLR_FIELDS_launch(F)       F(uint, kernel) F(args, args) F(range, range) F(uint, object) \
                                   F(uint, sets) F(uint, has_offset)
#define CLR_FIELDS_write(F)        F(uint, id) F(place, to) F(extent, extent) F(uint, blocking) \
                                   F(payload, data) F(uint, relay) F(uint, relay_offset)
#define CLR_FIELDS_read(F)         F(uint, id) F(place, from) F(extent, extent) F(uint, blocking)
#define CLR_FIELDS_copy(F)         F(place, from) F(place, to) F(extent, extent) F(uint, blocking)
#define CLR_FIELDS_fill(F)         F(place, to) F(extent, extent) F(payload, pattern)
#define CLR_FIELDS_map(F)          F(uint, id) F(place, from) F(extent, extent) F(uint, blocking) \
                                   F(uint, flags)
#define CLR_FIELDS_unmap(F)        F(uint, id) F(place, to) F(extent, extent) F(uint, flags) \
                                   F(payload, data) F(uint, relay) F(uint, relay_offset)
#define CLR_FIELDS_marker(F)       F(uint, barrier) F(uint, blocking) F(uint, stands_in)
#define CLR_FIELDS_result(F)       F(uint, read) F(payload, data)
#define CLR_FIELDS_rewrite(F)      F(uint, write) F(payload, data)
#define CLR_FIELDS_user_event(F)   F(uint, id) F(uint, context)
#define CLR_FIELDS_set_event(F)    F(uint, event) F(sint, outcome)
#define CLR_FIELDS_flush(F)        F(uint, queue)
#define CLR_FIELDS_finish(F)       F(uint, queue)
#define CLR_FIELDS_wait(F)         F(numbers, events)
#define CLR_FIELDS_pipe(F)         F(uint, id) F(uint, context) F(uint, flags) \
                                   F(uint, packet_size) F(uint, packets)
#define CLR_FIELDS_allocation(F)   F(uint, id) F(uint, context) F(uint, flags) F(uint, size) \
                                   F(uint, address) F(uint, usm_type)
#define CLR_FIELDS_store(F)        F(place, to) F(extent, extent) F(payload, data) F(uint, map)
#define CLR_FIELDS_load(F)         F(uint, id) F(place, from) F(extent, extent)
#define CLR_FIELDS_digest(F)       F(uint, read) F(payload, data)
#define CLR_FIELDS_spirv(F)        F(uint, id) F(uint, context) F(payload, data)
#define CLR_FIELDS_built_in(F)     F(uint, id) F(uint, context) F(payload, data)
#define CLR_FIELDS_constant(F)     F(uint, program) F(uint, index) F(payload, data)
#define CLR_FIELDS_include(F)      F(uint, program) F(text, includer) F(text, spelling) \
                                   F(text, path) F(uint, header) F(payload, data)
#define CLR_FIELDS_compile(F)      F(uint, program) F(text, options) F(text, added_options) \
                                   F(numbers, devices) F(numbers, headers) F(texts, names)
#define CLR_FIELDS_link(F)         F(uint, id) F(uint, context) F(text, options) F(numbers, inputs)
#define CLR_FIELDS_window(F)       F(text, kernel) F(uint, first) F(uint, count)
#define CLR_FIELDS_stale(F)        F(uint, kernel) F(uint, index)
#define CLR_FIELDS_revision(F)     F(uint, program) F(payload, data)
#define CLR_FIELDS_patch(F)        F(text, text)
#define CLR_FIELDS_mapped(F)       F(uint, map) F(payload, data) F(uint, is_digest)
#define CLR_FIELDS_unwatched(F)    F(uint, memory)
#define CLR_FIELDS_thread(F)       F(uint, id)
#define CLR_FIELDS_call(F)         F(text, function) F(values, values)
#define CLR_FIELDS_returned(F)     F(sint, outcome) F(values, values)
#define CLR_FIELDS_callback(F)     F(uint, of) F(sint, outcome)
#define CLR_FIELDS_leave(F)        F(uint, thread)
#define CLR_FIELDS_seen_device(F)  F(uint, id) F(uint, platform) F(uint, parent) F(text, name)
#define CLR_FIELDS_limits(F)       F(uint, device) F(values, values)
#define CLR_FIELDS_printed(F)      F(payload, data) F(uint, is_cut)
/* clang-format on */

#define CLR_NVIDIA_PLATFORM "NVIDIA CUDA"
/* The recorder adds this option. NVIDIA then fails with this log if a kernel has no arguments. */
#define CLR_ARGUMENT_INFO "-cl-kernel-arg-info"
#define CLR_NVIDIA_NO_ARGUMENTS "Parsing error near '}'"

enum {
    CLR_NEVER_RETURNED = 1, /* the status of a call inside which the process ended */
    CLR_RETURNS_LATER = 2,  /* the status of a `call` whose outcome is in a `returned` record */
    CLR_MAX_PARAMS = 4096,
    CLR_MAX_SITE = UINT16_MAX,
    CLR_DIGEST_SIZE = 16,
    CLR_MAX_PRINTED = 16 << 20, /* the most text of kernels that is recorded or compared */
};

#define CLR_KIND_ENUM(KIND, name, is_command) CLR_##KIND,
enum clr_kind { CLR_RECORD_KINDS(CLR_KIND_ENUM) CLR_KINDS };

#define CLR_KIND_STRUCT(KIND, name, is_command) \
    struct clr_##name##_record { \
        CLR_FIELDS_##name(CLR_MEMBER) \
    };
CLR_RECORD_KINDS(CLR_KIND_STRUCT)

struct clr_command {
    CLR_FIELDS_command(CLR_MEMBER)
};

/* Each is 0 if it is not known. The time is 1 + the microseconds since the program started OpenCL,
 * and the duration is 1 + its microseconds. See trace/sites.h and trace/callers.h. */
struct clr_stamp {
    CLR_FIELDS_stamp(CLR_MEMBER)
};

#define CLR_KIND_MEMBER(KIND, name, is_command) struct clr_##name##_record name;
struct clr_record {
    enum clr_kind kind;
    int32_t status; /* an OpenCL status, or CLR_NEVER_RETURNED */
    struct clr_command command;
    union {
        char fields; /* where the kind's schema applies */
        CLR_RECORD_KINDS(CLR_KIND_MEMBER)
    };
    struct clr_stamp stamp;     /* clr_pack_record leaves it out: see clr_writer_stamp. */
    bool is_from_later_release; /* The reader has left out what it does not know of it. */
};

const struct clr_schema *clr_record_schema(enum clr_kind kind);
const struct clr_schema *clr_command_schema(void);
bool clr_is_command(enum clr_kind kind);
const struct clr_schema *clr_stamp_schema(void);

static inline bool clr_has_stamp(enum clr_kind kind)
{
    return kind == CLR_LAUNCH || kind == CLR_CALL || kind == CLR_RETURNED;
}

/* Returns NULL for a kind that has none. */
struct clr_payload *clr_record_payload(struct clr_record *record);

#endif
