#include "tools/reduce/side_patches.h"

#include "tools/derive/host_patches.h"
#include "tools/derive/renumbering.h"

/* It is a GLib reference-counted box. */
struct clr_patch_lists {
    GStrv baseline, candidate;
};

static void clear_lists(void *lists)
{
    g_strfreev(((struct clr_patch_lists *)lists)->baseline);
    g_strfreev(((struct clr_patch_lists *)lists)->candidate);
}

static void release_lists(void *lists)
{
    g_rc_box_release_full(lists, clear_lists);
}

/* Takes both. */
static struct clr_patch_lists *new_lists(GStrv baseline, GStrv candidate)
{
    struct clr_patch_lists *lists = g_rc_box_new(struct clr_patch_lists);

    lists->baseline = baseline;
    lists->candidate = candidate;
    return lists;
}

static GStrv copy_texts(struct clr_texts texts)
{
    GStrv copy = g_new0(char *, texts.count + 1);

    for (size_t i = 0; i < texts.count; i++)
        copy[i] = g_strdup(texts.items[i]);
    return copy;
}

/* Takes the lists. */
static void aim(struct clr_side_patches *sides, struct clr_patch_lists *lists)
{
    g_clear_pointer(&sides->present, release_lists);
    sides->present = lists;
    sides->call->baseline_patches = clr_texts_of(lists->baseline);
    sides->call->patches = clr_texts_of(lists->candidate);
}

void clr_side_patches_init(struct clr_side_patches *sides, struct clr_tool_call *call)
{
    *sides = (struct clr_side_patches){
        .call = call,
        .given = new_lists(copy_texts(call->baseline_patches), copy_texts(call->patches)),
        .by_trace = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_lists)};
    aim(sides, g_rc_box_acquire(sides->given));
}

void clr_side_patches_clear(struct clr_side_patches *sides)
{
    sides->call->patches = sides->call->baseline_patches = (struct clr_texts){0};
    release_lists(sides->given);
    release_lists(sides->present);
    g_hash_table_unref(sides->by_trace);
}

void clr_aim_at_trace(struct clr_side_patches *sides, const char *trace)
{
    struct clr_patch_lists *lists = g_hash_table_lookup(sides->by_trace, trace);

    aim(sides, g_rc_box_acquire(lists ? lists : sides->given));
}

void clr_note_aim(struct clr_side_patches *sides, const char *trace)
{
    g_hash_table_insert(sides->by_trace, g_strdup(trace), g_rc_box_acquire(sides->present));
}

static bool either_side(const struct clr_side_patches *sides, bool (*has)(struct clr_texts))
{
    return has(sides->call->baseline_patches) || has(sides->call->patches);
}

static void renumber(struct clr_side_patches *sides, struct clr_renumbering *renumbering)
{
    aim(sides, new_lists(clr_renumber_patches(renumbering, sides->call->baseline_patches),
                         clr_renumber_patches(renumbering, sides->call->patches)));
}

void clr_aim_at_edit(struct clr_side_patches *sides, const struct clr_editable *editable)
{
    g_autoptr(clr_renumbering) renumbering = clr_renumbering_new();

    clr_aim_at_trace(sides, clr_reader_path(editable->reader));
    if (!either_side(sides, clr_patches_have_numbers))
        return;
    for (guint i = 0; i < editable->ops->len; i++)
        clr_renumbering_take(renumbering, editable->ops->pdata[i],
                             !g_hash_table_contains(editable->dropped, editable->ops->pdata[i]));
    renumber(sides, renumbering);
}

bool clr_aim_at_cut(struct clr_side_patches *sides, const char *trace, uint64_t first,
                    uint64_t last, bool keeps_start)
{
    g_autoptr(clr_renumbering) renumbering = clr_renumbering_new();
    struct clr_error ignored;

    clr_aim_at_trace(sides, trace);
    if (!either_side(sides, clr_patches_have_numbers))
        return true;
    if (clr_renumber_cut(renumbering, trace, first, last, keeps_start, &ignored) < 0)
        return false;
    renumber(sides, renumbering);
    return keeps_start || !either_side(sides, clr_patches_name_inputs);
}

void clr_aim_at_result(struct clr_side_patches *sides, const char *trace,
                       struct clr_probe_cache *probes)
{
    clr_aim_at_trace(sides, trace);
    aim(sides, new_lists(clr_matching_patches(trace, sides->call->baseline_patches, probes),
                         clr_matching_patches(trace, sides->call->patches, probes)));
}
