#include "trace/rewriter.h"

#include "trace/codec/pack.h"
#include "trace/codec/steps.h"
#include "trace/writer.h"

#include <glib.h>

/* This is a kernel's last launch in the frame. Its arguments own their bytes. */
struct previous {
    struct clr_range range;
    size_t count;
    struct clr_arg args[];
};

struct clr_rewriter {
    struct clr_reader *source;
    struct clr_writer *writer;
    char *program;
    GHashTable *launches; /* by kernel */
    bool keeps_calls, keeps_stamps;
    size_t frame_size;
    msgpack_sbuffer packed;
};

static void free_previous(void *pointer)
{
    struct previous *previous = pointer;

    for (size_t i = 0; i < previous->count; i++)
        g_free((void *)previous->args[i].bytes);
    g_free(previous);
}

struct clr_rewriter *clr_rewriter_new(struct clr_outfile *file, struct clr_reader *source,
                                      bool anonymous)
{
    struct clr_rewriter *rewriter = g_new0(struct clr_rewriter, 1);

    if (!anonymous && clr_reader_header(source)->program.count)
        rewriter->program = g_path_get_basename(clr_reader_header(source)->program.items[0]);
    rewriter->source = source;
    rewriter->writer = clr_writer_new(
        file, (struct clr_texts){rewriter->program ? 1 : 0, (const char **)&rewriter->program});
    clr_writer_set_compression(rewriter->writer, CLR_COMPRESS_ALWAYS);
    rewriter->launches = g_hash_table_new_full(NULL, NULL, NULL, free_previous);
    return rewriter;
}

void clr_rewriter_compress_fully(struct clr_rewriter *rewriter)
{
    clr_writer_set_compression(rewriter->writer, CLR_COMPRESS_FULLY);
}

void clr_rewriter_keep_command_line(struct clr_rewriter *rewriter)
{
    clr_writer_set_program(rewriter->writer, clr_reader_header(rewriter->source)->program);
}

void clr_rewriter_keep_calls(struct clr_rewriter *rewriter)
{
    rewriter->keeps_calls = true;
}

void clr_rewriter_keep_stamps(struct clr_rewriter *rewriter)
{
    rewriter->keeps_stamps = true;
}

void clr_rewriter_free(struct clr_rewriter *rewriter)
{
    if (!rewriter)
        return;
    clr_writer_free(rewriter->writer);
    g_hash_table_unref(rewriter->launches);
    msgpack_sbuffer_destroy(&rewriter->packed);
    g_free(rewriter->program);
    g_free(rewriter);
}

static void remember(struct clr_rewriter *rewriter, const struct clr_launch_record *launch)
{
    struct previous *previous =
        g_malloc(sizeof *previous + launch->args.count * sizeof *previous->args);

    previous->range = launch->range;
    previous->count = launch->args.count;
    for (size_t i = 0; i < previous->count; i++) {
        const struct clr_arg *arg = &launch->args.items[i];

        previous->args[i] = *arg;
        previous->args[i].bytes =
            arg->form == CLR_ARG_BYTES ? g_memdup2(arg->bytes, arg->number) : NULL;
    }
    g_hash_table_insert(rewriter->launches, GSIZE_TO_POINTER(launch->kernel), previous);
}

/* `delta` has room for all arguments. */
static void take_delta(struct clr_rewriter *rewriter, const struct clr_launch_record *whole,
                       struct clr_launch_record *delta)
{
    const struct previous *previous =
        g_hash_table_lookup(rewriter->launches, GSIZE_TO_POINTER(whole->kernel));

    for (size_t i = 0; i < whole->args.count; i++) {
        struct clr_arg arg = whole->args.items[i];
        const struct clr_arg *old = previous && i < previous->count ? &previous->args[i] : NULL;
        bool is_alike =
            old && old->form == arg.form && old->number == arg.number && old->offset == arg.offset;

        if (is_alike && (!old->bytes || memcmp(old->bytes, arg.bytes, arg.number) == 0))
            continue;
        if (is_alike && clr_can_step(arg.number))
            arg = (struct clr_arg){.index = arg.index,
                                   .form = CLR_ARG_STEP,
                                   .number = clr_step_between(old->bytes, arg.bytes, arg.number)};
        delta->args.items[delta->args.count++] = arg;
    }
    if (previous && memcmp(&previous->range, &whole->range, sizeof whole->range) == 0)
        delta->range = (struct clr_range){0};
    remember(rewriter, whole);
}

static int add_pieces(struct clr_rewriter *rewriter, struct clr_payload *payload,
                      struct clr_error *err)
{
    for (size_t at = 0; at < payload->size; at += CLR_PIECE_FRAME_SIZE) {
        size_t size = MIN(payload->size - at, CLR_PIECE_FRAME_SIZE);
        g_autofree void *part = clr_reader_load_part(rewriter->source, payload, at, size, err);

        if (!part || clr_writer_add_pieces(rewriter->writer, part, size, err) < 0)
            return -1;
    }
    *payload = (struct clr_payload){.size = payload->size};
    return 0;
}

static bool is_about_calls(enum clr_kind kind)
{
    return kind == CLR_THREAD || kind == CLR_CALL || kind == CLR_RETURNED || kind == CLR_CALLBACK ||
           kind == CLR_LEAVE || kind == CLR_SEEN_DEVICE || kind == CLR_PRINTED;
}

int clr_rewriter_add(struct clr_rewriter *rewriter, const struct clr_record *record,
                     struct clr_error *err)
{
    struct clr_record stored = *record;
    struct clr_payload *payload = clr_record_payload(&stored);
    g_autofree struct clr_arg *args =
        record->kind == CLR_LAUNCH ? g_new(struct clr_arg, record->launch.args.count) : NULL;

    if (!rewriter->keeps_calls && is_about_calls(record->kind))
        return 0;
    if (!rewriter->keeps_calls && record->kind == CLR_LAUNCH)
        stored.launch.object = stored.launch.sets = stored.launch.has_offset = 0;
    if (record->is_from_later_release)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "%s has records that this clreplay does not know, and would lose; get a newer one",
            clr_reader_path(rewriter->source));
    if (record->kind == CLR_END) {
        clr_writer_add(rewriter->writer, record);
        return clr_writer_end_frame(rewriter->writer, err);
    }
    if (record->kind == CLR_LAUNCH) {
        stored.launch.args = (struct clr_args){0, args};
        take_delta(rewriter, &record->launch, &stored.launch);
    } else if (payload && (payload->size > CLR_INLINE_PAYLOAD || !payload->bytes) &&
               add_pieces(rewriter, payload, err) < 0) {
        return -1;
    }
    stored.status = 0;
    msgpack_sbuffer_clear(&rewriter->packed);
    clr_pack_record(&(msgpack_packer){&rewriter->packed, msgpack_sbuffer_write}, &stored);
    if (clr_writer_add_packed(rewriter->writer, rewriter->packed.data, rewriter->packed.size,
                              record->status, err) < 0)
        return -1;
    if (rewriter->keeps_stamps)
        clr_writer_stamp(rewriter->writer, &record->stamp);
    /* Each piece adds at most two numbers. */
    rewriter->frame_size += rewriter->packed.size +
                            (payload ? payload->size / CLR_PIECE_SIZE * 2 * sizeof(uint64_t) : 0);
    if (rewriter->frame_size < CLR_RECORD_FRAME_SIZE)
        return 0;
    rewriter->frame_size = 0;
    g_hash_table_remove_all(rewriter->launches);
    return clr_writer_end_frame(rewriter->writer, err);
}
