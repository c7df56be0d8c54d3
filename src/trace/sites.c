#include "trace/sites.h"

#include "trace/codec/functions.h"

enum { ID, CALLER, MODULE, OFFSET, FUNCTION, FILE_NAME, LINE, IS_OWN };
enum { MAX_FRAMES = 1 << 18, MAX_TEXT_BYTES = 16 << 20, OWN_FRAMES = 3 };

struct entry {
    struct clr_site_frame frame;
    uint64_t id, caller;
};

struct clr_sites {
    GArray *entries; /* The frames of one site follow each other. */
    GArray *firsts;  /* For each site, it has 1 + the index of its first entry, as a guint, or 0. */
    GStringChunk *texts;
    size_t text_bytes;
};

static struct clr_call_value text_value(const char *text)
{
    return clr_bytes_value(text, strlen(text));
}

void clr_site_frame_values(struct clr_call_value values[CLR_FRAME_VALUES], uint64_t id,
                           uint64_t caller, const struct clr_site_frame *frame)
{
    values[ID] = clr_number_value(id);
    values[CALLER] = clr_number_value(caller);
    values[MODULE] = text_value(frame->module);
    values[OFFSET] = clr_number_value(frame->offset);
    values[FUNCTION] = text_value(frame->function);
    values[FILE_NAME] = text_value(frame->file);
    values[LINE] = clr_number_value(frame->line);
    values[IS_OWN] = clr_number_value(frame->is_own);
}

struct clr_sites *clr_sites_new(void)
{
    struct clr_sites *sites = g_new0(struct clr_sites, 1);

    sites->entries = g_array_new(false, false, sizeof(struct entry));
    sites->firsts = g_array_new(false, true, sizeof(guint));
    sites->texts = g_string_chunk_new(4096);
    return sites;
}

void clr_sites_free(struct clr_sites *sites)
{
    if (!sites)
        return;
    g_array_unref(sites->entries);
    g_array_unref(sites->firsts);
    g_string_chunk_free(sites->texts);
    g_free(sites);
}

static const char *text_of(struct clr_sites *sites, const struct clr_call_value *value)
{
    g_autofree char *text = NULL;

    if (value->form != CLR_IS_BYTES)
        return "";
    text = g_utf8_make_valid(value->bytes, (gssize)MIN(value->number, CLR_MAX_SITE_TEXT));
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = '?';
    sites->text_bytes += strlen(text);
    return g_string_chunk_insert_const(sites->texts, text);
}

static guint first_of(const struct clr_sites *sites, uint64_t id)
{
    return id < sites->firsts->len ? g_array_index(sites->firsts, guint, id) : 0;
}

/* A caller has a lower number, so no stack goes round in a circle. */
static void add_frame(struct clr_sites *sites, const struct clr_call_value *values)
{
    struct entry entry = {.id = values[ID].number, .caller = values[CALLER].number};

    if (entry.id > CLR_MAX_SITE || entry.caller >= entry.id || sites->entries->len >= MAX_FRAMES ||
        sites->text_bytes > MAX_TEXT_BYTES)
        return;
    entry.frame = (struct clr_site_frame){.module = text_of(sites, &values[MODULE]),
                                          .offset = values[OFFSET].number,
                                          .function = text_of(sites, &values[FUNCTION]),
                                          .file = text_of(sites, &values[FILE_NAME]),
                                          .line = values[LINE].number,
                                          .is_own = values[IS_OWN].number};
    g_array_append_val(sites->entries, entry);
    if (first_of(sites, entry.id))
        return;
    g_array_set_size(sites->firsts, MAX(sites->firsts->len, (guint)entry.id + 1));
    g_array_index(sites->firsts, guint, entry.id) = sites->entries->len;
}

void clr_sites_take(struct clr_sites *sites, const struct clr_record *record)
{
    const struct clr_call_values *frames = &record->stamp.frames;

    for (size_t at = 0; at + CLR_FRAME_VALUES <= frames->count; at += CLR_FRAME_VALUES)
        add_frame(sites, frames->items + at);
}

static size_t whole_stack(const struct clr_sites *sites, uint64_t site,
                          const struct clr_site_frame *stack[CLR_MAX_STACK])
{
    size_t count = 0;

    for (guint at = first_of(sites, site); at && count < CLR_MAX_STACK;) {
        const struct entry *entry = &g_array_index(sites->entries, struct entry, at - 1);

        stack[count++] = &entry->frame;
        at = at < sites->entries->len && entry[1].id == entry->id ? at + 1
                                                                  : first_of(sites, entry->caller);
    }
    return count;
}

size_t clr_sites_stack(const struct clr_sites *sites, uint64_t site, bool whole,
                       const struct clr_site_frame *stack[CLR_MAX_STACK])
{
    size_t count = whole_stack(sites, site, stack);
    size_t first_own = 0;
    size_t kept;
    size_t end;

    while (first_own < count && !stack[first_own]->is_own)
        first_own++;
    if (whole || first_own == count)
        return whole ? count : MIN(count, OWN_FRAMES);
    kept = first_own;
    if (first_own > 2) {
        stack[2] = stack[first_own - 1];
        stack[1] = NULL;
        kept = 3;
    }
    end = MIN(count, first_own + OWN_FRAMES);
    for (size_t i = first_own; i < end && stack[i]->is_own; i++)
        stack[kept++] = stack[i];
    return kept;
}

void clr_append_site_frame(GString *text, const struct clr_site_frame *frame)
{
    if (!frame) {
        g_string_append(text, "...");
        return;
    }
    if (*frame->function)
        g_string_append_printf(text, "%s (", frame->function);
    if (*frame->file)
        g_string_append_printf(text, "%s:%zu", frame->file, frame->line);
    else
        g_string_append_printf(text, "%s+%#zx", frame->module, frame->offset);
    if (*frame->function)
        g_string_append_c(text, ')');
}

void clr_append_site(GString *text, const struct clr_sites *sites, uint64_t site)
{
    const struct clr_site_frame *stack[CLR_MAX_STACK];
    size_t count = clr_sites_stack(sites, site, false, stack);

    for (size_t i = 0; i < count; i++) {
        g_string_append(text, i ? " < " : "");
        clr_append_site_frame(text, stack[i]);
    }
}
