#include "record/layer/state/patch_backlog.h"

enum { MAX_BACKLOG = 1 << 20 };

enum detail { NOT_KEPT, WITHOUT_DATA, WITH_SIZE, WITH_DATA };

static const enum detail details[CLR_KINDS] = {
    [CLR_QUEUE] = WITHOUT_DATA,    [CLR_BUFFER] = WITHOUT_DATA, [CLR_SUB_BUFFER] = WITHOUT_DATA,
    [CLR_IMAGE] = WITHOUT_DATA,    [CLR_PIPE] = WITHOUT_DATA,   [CLR_ALLOCATION] = WITHOUT_DATA,
    [CLR_SAMPLER] = WITHOUT_DATA,  [CLR_BINARY] = WITHOUT_DATA, [CLR_SPIRV] = WITHOUT_DATA,
    [CLR_BUILT_IN] = WITHOUT_DATA, [CLR_KERNEL] = WITHOUT_DATA, [CLR_RELEASE] = WITHOUT_DATA,
    [CLR_COPY] = WITHOUT_DATA,     [CLR_WRITE] = WITH_SIZE,     [CLR_UNMAP] = WITH_SIZE,
    [CLR_STORE] = WITH_SIZE,       [CLR_FILL] = WITH_DATA,      [CLR_SOURCE] = WITH_DATA,
    [CLR_INCLUDE] = WITH_DATA,
};

_Thread_local bool is_applying_patch;
_Thread_local enum clr_kind asked_upload;
static msgpack_sbuffer backlog;
static _Atomic bool is_full;
static _Atomic uint64_t launches;

static void append(enum clr_live_kind kind, const struct clr_record *record)
{
    clr_live_append_record(&backlog, (struct clr_live_head){.kind = kind, .number = launches},
                           record);
}

void backlog_count_launch(void)
{
    launches++;
}

void backlog_add_locked(const struct clr_record *record, const struct clr_rows *data)
{
    enum detail detail = details[record->kind];
    struct clr_record copy = *record;

    if (record->kind == asked_upload) {
        asked_upload = 0;
        return;
    }
    if (detail == NOT_KEPT || is_applying_patch)
        return;
    copy.command = (struct clr_command){.queue = record->command.queue};
    if (data && detail != WITHOUT_DATA)
        *clr_record_payload(&copy) = (struct clr_payload){
            .size = clr_rows_size(data), .bytes = detail == WITH_DATA ? data->start : NULL};
    append(CLR_LIVE_RECORD, &copy);
    is_full = backlog.size > MAX_BACKLOG;
}

msgpack_sbuffer backlog_take_locked(const struct clr_record *question)
{
    msgpack_sbuffer taken;

    append(CLR_LIVE_QUESTION, question);
    taken = backlog;
    backlog = (msgpack_sbuffer){0};
    is_full = false;
    return taken;
}

bool backlog_is_full(void)
{
    return is_full;
}
