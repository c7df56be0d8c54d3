/* Counts the calls that changed nothing. They are no faults. */
#include "graph/access.h"
#include "replay/worker/channel.h"
#include "replay/worker/check/rules.h"

#include <xxhash.h>

enum { MAX_UPLOADS = 64 }; /* that are remembered for one allocation */

/* One whose bytes are still there. */
struct upload {
    struct clr_span span;
    XXH64_hash_t digest;
};

struct waste {
    struct clr_waste_message counts;
    uint64_t changes; /* of arguments */
    GHashTable *builds;
};

/* Equal pieces have equal numbers, so no payload has to be loaded. */
static XXH64_hash_t digest_of(const struct clr_transfer *write)
{
    const struct clr_payload *data = &write->data;
    struct clr_place place = write->to.place;
    XXH64_hash_t digest = XXH3_64bits(&write->extent, sizeof write->extent);

    place.memory = 0;
    digest = XXH3_64bits_withSeed(&place, sizeof place, digest);
    if (data->bytes)
        return XXH3_64bits_withSeed(data->bytes, data->size, digest);
    return XXH3_64bits_withSeed(data->runs.items, data->runs.count * sizeof(uint64_t), digest);
}

/* Returns whether the access is an upload that repeats one. */
static bool follow_write(const struct clr_op *op, const struct clr_access *access)
{
    struct clr_object *root = &access->root->object;
    bool is_upload = op->kind == CLR_OP_WRITE && op->transfer.data.size && !op->direct;
    struct upload upload = {access->span, is_upload ? digest_of(&op->transfer) : 0};
    GArray *uploads = root->handle;

    for (guint i = uploads ? uploads->len : 0; i > 0; i--) {
        const struct upload *old = &g_array_index(uploads, struct upload, i - 1);

        if (is_upload && memcmp(old, &upload, sizeof upload) == 0)
            return true;
        if (old->span.begin < upload.span.end && upload.span.begin < old->span.end)
            g_array_remove_index_fast(uploads, i - 1);
    }
    if (is_upload && !uploads) {
        uploads = root->handle = g_array_new(false, false, sizeof upload);
        root->drop = (GDestroyNotify)g_array_unref;
    }
    if (is_upload && uploads->len < MAX_UPLOADS)
        g_array_append_val(uploads, upload);
    return false;
}

static void count_build(struct waste *waste, const struct clr_program *program)
{
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, program->code);

    waste->counts.builds++;
    waste->counts.redundant_builds +=
        !g_hash_table_add(waste->builds, g_strconcat(digest, program->options, NULL));
}

/* A count needs no proof. */
static void trust_const(struct clr_kernel *kernel)
{
    kernel->only_read = g_new(bool, kernel->count + 1);
    for (size_t i = 0; i < kernel->count; i++)
        kernel->only_read[i] = !clr_param_looks_written(&kernel->params[i]);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct waste *waste = context;
    struct clr_access access;

    (void)err;
    if (op->kind == CLR_OP_LAUNCH && !op->launch.kernel->only_read)
        trust_const(op->launch.kernel);
    if (op->kind == CLR_OP_BUILD && op->program->form != CLR_FORM_LINKED)
        count_build(waste, op->program);
    for (size_t i = 0; op->kind == CLR_OP_LAUNCH && i < op->launch.kernel->count; i++)
        waste->changes += op->launch.args[i].changed;
    waste->counts.uploads += op->kind == CLR_OP_WRITE && !op->direct;
    CLR_EACH_ACCESS (op, access)
        waste->counts.redundant_uploads += access.writes && follow_write(op, &access);
    return 0;
}

int clr_inspect_waste(struct clr_inspection *inspection, struct clr_error *err)
{
    g_autoptr(GHashTable) builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct clr_summary *summary = &inspection->summary;
    struct waste waste = {.builds = builds};

    if (clr_resolve(inspection->reader, (struct clr_route){{take, &waste}}, summary, err) < 0)
        return -1;
    waste.counts.sets = summary->arguments_set;
    waste.counts.redundant_sets =
        summary->arguments_set - MIN(waste.changes, summary->arguments_set);
    /* The tally is of the whole program. */
    if (!summary->window.kernel)
        clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_WASTE, .waste = waste.counts});
    return 0;
}
