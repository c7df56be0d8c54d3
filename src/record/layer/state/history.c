#include "record/layer/state/history.h"

#include "record/layer/state/allocate.h"
#include "record/layer/state/pointer_hash.h"
#include "trace/codec/pack.h"

#include <CL/cl.h>
#include <utlist.h>

struct item {
    struct past_record record;
    struct clr_spool_entry *entry; /* It has the status, and the record's bytes. */
    uint64_t devices;              /* A build has a digest of its devices. */
    uint64_t read_by;
    struct item *prev, *next;
};

struct need {
    struct history *history;
    struct need *next;
};

struct history {
    const void *key; /* the id, in the form that pointer_hash.h takes */
    unsigned references;
    bool is_unnamed;
    uint64_t read_by; /* This reader has all the items. */
    struct item *items;
    struct need *needs;
    UT_hash_handle hh;
};

static struct history *histories;
static uint64_t latest_context;

/* The object that a record is about, and those that must come before it. */
struct subject {
    uint64_t id, context, parent;
    struct clr_numbers inputs;
    bool is_new, is_unnamed;
};

bool history_wants(enum clr_kind kind)
{
    static const bool kinds[CLR_KINDS] = {
        [CLR_CONTEXT] = true,   [CLR_LIMITS] = true,   [CLR_QUEUE] = true,
        [CLR_BUFFER] = true,    [CLR_IMAGE] = true,    [CLR_SUB_BUFFER] = true,
        [CLR_PIPE] = true,      [CLR_SAMPLER] = true,  [CLR_ALLOCATION] = true,
        [CLR_UNWATCHED] = true, [CLR_SOURCE] = true,   [CLR_BINARY] = true,
        [CLR_SPIRV] = true,     [CLR_BUILT_IN] = true, [CLR_CONSTANT] = true,
        [CLR_INCLUDE] = true,   [CLR_BUILD] = true,    [CLR_COMPILE] = true,
        [CLR_LINK] = true,      [CLR_KERNEL] = true,
    };

    return kinds[kind];
}

#define MADE(fields, ...) ((struct subject){.id = (fields).id, .is_new = true, __VA_ARGS__})

static struct subject subject_of(const struct clr_record *record)
{
    switch (record->kind) {
    case CLR_CONTEXT:
        return MADE(record->context, .context = 0);
    case CLR_LIMITS:
        return (struct subject){.id = latest_context};
    case CLR_QUEUE:
        return MADE(record->queue, .context = record->queue.context,
                    .is_unnamed = record->queue.properties & CL_QUEUE_ON_DEVICE);
    case CLR_BUFFER:
        return MADE(record->buffer, .context = record->buffer.context);
    case CLR_SUB_BUFFER:
        return MADE(record->sub_buffer, .parent = record->sub_buffer.parent);
    case CLR_IMAGE:
        return MADE(record->image, .context = record->image.context,
                    .parent = record->image.parent);
    case CLR_PIPE:
        return MADE(record->pipe, .context = record->pipe.context);
    case CLR_SAMPLER:
        return MADE(record->sampler, .context = record->sampler.context);
    case CLR_ALLOCATION:
        return MADE(record->allocation, .context = record->allocation.context, .is_unnamed = true);
    case CLR_UNWATCHED:
        return (struct subject){.id = record->unwatched.memory};
    case CLR_CONSTANT:
        return (struct subject){.id = record->constant.program};
    case CLR_INCLUDE:
        return (struct subject){.id = record->include.program};
    case CLR_BUILD:
        return (struct subject){.id = record->build.program};
    case CLR_COMPILE:
        return (struct subject){.id = record->compile.program, .inputs = record->compile.headers};
    case CLR_LINK:
        return MADE(record->link, .context = record->link.context, .inputs = record->link.inputs);
    case CLR_KERNEL:
        return MADE(record->kernel, .parent = record->kernel.program);
    default:
        /* The four kinds of program have the same fields. */
        return MADE(record->source, .context = record->source.context);
    }
}

static struct history *find(uint64_t id)
{
    const void *key = (const void *)id;
    struct history *history;

    HASH_FIND_PTR(histories, &key, history);
    return history;
}

static void add_need(struct history *history, uint64_t id)
{
    struct history *needed = id ? find(id) : NULL;
    struct need *need;

    LL_SEARCH_SCALAR(history->needs, need, history, needed);
    if (!needed || need || needed == history)
        return;
    need = layer_allocate(sizeof *need);
    need->history = needed;
    needed->references++;
    LL_APPEND(history->needs, need);
}

static struct item *new_item(const struct clr_record *record, const struct clr_rows *data,
                             size_t max_inline)
{
    struct item *item = layer_allocate(sizeof *item);
    size_t size = data ? clr_rows_size(data) : 0;
    char *payload = size ? layer_resize(NULL, size) : NULL;
    struct clr_record copy = *record;
    static msgpack_sbuffer packed;

    if (size) {
        clr_rows_copy(payload, data, 0, size);
        *clr_record_payload(&copy) =
            (struct clr_payload){.size = size, .bytes = size > max_inline ? NULL : payload};
    }
    msgpack_sbuffer_clear(&packed);
    clr_pack_record(&(msgpack_packer){&packed, msgpack_sbuffer_write}, &copy);
    item->entry = layer_allocate(sizeof *item->entry + packed.size);
    item->record =
        (struct past_record){.kind = record->kind,
                             .bytes = memcpy(item->entry->bytes, packed.data, packed.size),
                             .size = packed.size};
    if (size > max_inline)
        item->record.data = clr_one_row(payload, size);
    else
        free(payload);
    for (size_t i = 0; record->kind == CLR_BUILD && i < record->build.devices.count; i++)
        item->devices = item->devices * UINT16_MAX + record->build.devices.items[i];
    return item;
}

static void drop_item(struct history *history, struct item *item)
{
    DL_DELETE(history->items, item);
    free((void *)item->record.data.start);
    free(item->entry);
    free(item);
}

/* A build takes the place of an earlier one for the same devices, and of that one's files. The
 * first item is the program itself. */
static void drop_replaced_build(struct history *history, const struct item *build)
{
    struct item *item;

    DL_FOREACH (history->items, item)
        if (item->record.kind == CLR_BUILD && item->devices == build->devices)
            break;
    while (item && item->prev->record.kind == CLR_INCLUDE)
        drop_item(history, item->prev);
    if (item)
        drop_item(history, item);
}

static void read_history(struct history *history, const struct history_reader *reader)
{
    const struct need *need;
    struct item *item;

    if (history->read_by == reader->number)
        return;
    history->read_by = reader->number;
    LL_FOREACH (history->needs, need)
        read_history(need->history, reader);
    /* A build counts from its start, since its callback may launch kernels. */
    DL_FOREACH (history->items, item) {
        if (item->read_by != reader->number && item->entry->status >= 0)
            reader->take(reader->context, &item->record);
        item->read_by = reader->number;
    }
}

struct clr_spool_entry *history_add_locked(const struct clr_record *record,
                                           const struct clr_rows *data, size_t max_inline,
                                           const struct history_reader *reader)
{
    struct subject subject = subject_of(record);
    struct history *history = subject.is_new ? layer_allocate(sizeof *history) : find(subject.id);
    struct item *item;

    if (!history)
        return NULL;
    if (subject.is_new) {
        *history = (struct history){
            .key = (const void *)subject.id, .references = 1, .is_unnamed = subject.is_unnamed};
        HASH_ADD_PTR(histories, key, history);
    }
    if (record->kind == CLR_CONTEXT)
        latest_context = subject.id;
    add_need(history, subject.context);
    add_need(history, subject.parent);
    for (size_t i = 0; i < subject.inputs.count; i++)
        add_need(history, subject.inputs.items[i]);
    item = new_item(record, data, max_inline);
    if (record->kind == CLR_BUILD)
        drop_replaced_build(history, item);
    DL_APPEND(history->items, item);
    history->read_by = 0;
    if (reader && (subject.is_unnamed || record->kind == CLR_UNWATCHED))
        read_history(history, reader);
    return item->entry;
}

static void give_release(const struct history *history, const struct history_reader *reader)
{
    struct item *item = new_item(
        &(struct clr_record){.kind = CLR_RELEASE, .release = {(uint64_t)history->key}}, NULL, 0);

    reader->take(reader->context, &item->record);
    free(item->entry);
    free(item);
}

static void release(struct history *history, const struct history_reader *reader)
{
    struct need *need;
    struct need *following;

    if (--history->references > 0)
        return;
    if (reader && history->items->read_by == reader->number)
        give_release(history, reader);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the table has this history. */
    HASH_DEL(histories, history);
    while (history->items)
        drop_item(history, history->items);
    LL_FOREACH_SAFE (history->needs, need, following) {
        release(need->history, reader);
        free(need);
    }
    free(history);
}

bool history_forget_locked(uint64_t id, const struct history_reader *reader)
{
    struct history *history = find(id);

    if (!history)
        return false;
    history->is_unnamed = false;
    release(history, reader);
    return true;
}

void history_read_locked(uint64_t id, const struct history_reader *reader)
{
    struct history *history = find(id);

    if (history)
        read_history(history, reader);
}

void history_read_unnamed_locked(const struct history_reader *reader)
{
    for (struct history *history = histories; history; history = history->hh.next)
        if (history->is_unnamed)
            read_history(history, reader);
}
