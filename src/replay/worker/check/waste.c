/* Counts the calls that changed nothing. They are no faults. */
#include "graph/access.h"
#include "replay/worker/channel.h"
#include "replay/worker/check/rules.h"

#include <xxhash.h>

enum { MAX_UPLOADS = 64 }; /* So many are remembered for one allocation. */

/* An upload whose bytes are still on the device. */
struct upload {
    struct clr_span span;
    XXH64_hash_t digest;
};

struct waste {
    struct clr_waste_message counts;
    uint64_t changed_arguments;
    struct clr_object_table *uploads; /* It has an array of them for each root. */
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
static bool follow_write(struct waste *waste, const struct clr_op *op,
                         const struct clr_access *access)
{
    GArray **entry = clr_entry_of(waste->uploads, access->root);
    bool is_upload = op->kind == CLR_OP_WRITE && op->transfer.data.size && !op->direct;
    struct upload upload = {access->span, is_upload ? digest_of(&op->transfer) : 0};
    GArray *uploads = *entry;

    for (guint i = uploads ? uploads->len : 0; i > 0; i--) {
        const struct upload *old = &g_array_index(uploads, struct upload, i - 1);

        if (is_upload && memcmp(old, &upload, sizeof upload) == 0)
            return true;
        if (old->span.begin < upload.span.end && upload.span.begin < old->span.end)
            g_array_remove_index_fast(uploads, i - 1);
    }
    if (is_upload && !uploads)
        uploads = *entry = g_array_new(false, false, sizeof upload);
    if (is_upload && uploads->len < MAX_UPLOADS)
        g_array_append_val(uploads, upload);
    return false;
}

static void count_build(struct waste *waste, const struct clr_program *program)
{
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, program->code);

    waste->counts.builds++;
    if (!g_hash_table_add(waste->builds, g_strconcat(digest, program->options, NULL)))
        waste->counts.redundant_builds++;
}

/* A count needs no proof, so it takes `const` at its word. */
static void follow_launch(struct waste *waste, const struct clr_op *op)
{
    const struct clr_launch *launch = &op->launch;

    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];

        if (value->changed)
            waste->changed_arguments++;
        if (value->kind == CLR_VALUE_MEMORY && clr_param_looks_written(&launch->kernel->params[i]))
            follow_write(waste, op,
                         &(struct clr_access){.root = value->memory->root,
                                              .span = clr_memory_span(value->memory)});
    }
    if (launch->address_space)
        clr_remove_entry(waste->uploads, launch->address_space);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct waste *waste = context;
    struct clr_access access;

    (void)err;
    if (clr_launch_of(op)) {
        follow_launch(waste, op);
        return 0;
    }
    if (op->kind == CLR_OP_BUILD && op->program->form != CLR_FORM_LINKED)
        count_build(waste, op->program);
    if (op->kind == CLR_OP_WRITE && !op->direct)
        waste->counts.uploads++;
    CLR_EACH_ACCESS (op, access)
        if (access.writes && follow_write(waste, op, &access))
            waste->counts.redundant_uploads++;
    return 0;
}

int clr_inspect_waste(struct clr_inspection *inspection, struct clr_error *err)
{
    g_autoptr(GHashTable) builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct clr_summary *summary = inspection->summary;
    struct waste waste = {
        .uploads = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(GArray *), clr_clear_array_entry),
        .builds = builds};
    int status = clr_ops_walk(inspection->ops, (struct clr_route){.sink = {take, &waste}}, err);

    clr_object_table_free(waste.uploads);
    if (status < 0)
        return -1;
    waste.counts.sets = summary->arguments_set;
    waste.counts.redundant_sets =
        summary->arguments_set - MIN(waste.changed_arguments, summary->arguments_set);
    /* The tally is of the whole program. */
    if (!summary->window.kernel)
        clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_WASTE, .waste = waste.counts});
    return 0;
}
