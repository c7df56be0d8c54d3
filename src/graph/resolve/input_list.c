#include "graph/resolve/input_list.h"

#include "graph/access.h"
#include "graph/source/source.h"

#include <xxhash.h>

/* A command through a view looks at so many of its owner's uploads, from the latest back. */
enum { MAX_SEARCHED = 256 };
/* Later inputs do not say whose they are, so that a loop which makes buffers adds no entries. */
enum { MAX_PLACED = 4096 };

/* An input that no kernel has taken yet. */
struct waiting {
    size_t number;
    struct clr_span span;
};

struct clr_input_list {
    GPtrArray *entries;               /* These are by number. A loop's uploads share one entry. */
    GHashTable *distinct;             /* It is the set that owns the entries. */
    struct clr_object_table *waiting; /* It has a GArray for the memory that has the storage. */
};

struct clr_input_entry clr_input_of_upload(const struct clr_transfer *upload)
{
    return (struct clr_input_entry){.size = clr_transfer_size(upload),
                                    .grid = clr_grid_of_upload(upload),
                                    .memory = clr_memory_owner(upload->to.memory)->object.id,
                                    .type = upload->to.memory->channel_type,
                                    .way = upload->way};
}

struct clr_type clr_input_type(const struct clr_input_entry *entry)
{
    return clr_guess_type(entry->kernel ? entry->kernel->program : NULL, entry->type, 0);
}

static guint hash_entry(const void *entry)
{
    return (guint)XXH3_64bits(entry, sizeof(struct clr_input_entry));
}

static gboolean entries_equal(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct clr_input_entry)) == 0;
}

static void free_entry(void *entry)
{
    clr_unref(((struct clr_input_entry *)entry)->kernel);
    g_free(entry);
}

struct clr_input_list *clr_input_list_new(void)
{
    struct clr_input_list list = {
        .entries = g_ptr_array_new(),
        .distinct = g_hash_table_new_full(hash_entry, entries_equal, free_entry, NULL),
        .waiting = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(GArray *), clr_clear_array_entry),
    };

    return g_memdup2(&list, sizeof list);
}

void clr_input_list_free(struct clr_input_list *list)
{
    clr_object_table_free(list->waiting);
    g_hash_table_unref(list->distinct);
    g_ptr_array_unref(list->entries);
    g_free(list);
}

static void *shared_entry(struct clr_input_list *list, const struct clr_input_entry *entry)
{
    void *shared = g_hash_table_lookup(list->distinct, entry);

    if (!shared) {
        shared = g_memdup2(entry, sizeof *entry);
        clr_ref(entry->kernel);
        g_hash_table_add(list->distinct, shared);
    }
    return shared;
}

static void add_waiting(struct clr_input_list *list, struct clr_memory *memory,
                        struct waiting input)
{
    GArray **inputs = clr_entry_of(list->waiting, clr_memory_owner(memory));

    if (!*inputs)
        *inputs = g_array_new(false, false, sizeof input);
    g_array_append_val(*inputs, input);
}

/* Takes the inputs in that span off the memory's list. Returns their numbers, or NULL. */
static GArray *take_waiting(struct clr_input_list *list, struct clr_memory *memory,
                            struct clr_span span)
{
    GArray **entry = clr_find_entry(list->waiting, clr_memory_owner(memory));
    GArray *taken = NULL;
    size_t passed = 0;

    for (guint i = entry ? (*entry)->len : 0; i > 0 && passed < MAX_SEARCHED; i--) {
        struct waiting input = g_array_index(*entry, struct waiting, i - 1);

        if (input.span.end <= span.begin || span.end <= input.span.begin) {
            passed++;
            continue;
        }
        if (!taken)
            taken = g_array_new(false, false, sizeof input.number);
        g_array_append_val(taken, input.number);
        g_array_remove_index(*entry, i - 1);
    }
    return taken;
}

static void follow_argument(struct clr_input_list *list, const struct clr_launch *launch,
                            size_t index)
{
    struct clr_memory *memory = launch->args[index].memory;
    g_autoptr(GArray) taken = take_waiting(list, memory, clr_memory_span(memory));
    const char *type =
        memory->image.type ? memory->channel_type : launch->kernel->params[index].type;

    for (guint i = 0; taken && i < taken->len; i++) {
        size_t number = g_array_index(taken, size_t, i);
        struct clr_input_entry entry = *clr_input_list_at(list, number);

        entry.kernel = launch->kernel;
        entry.argument = (uint32_t)index;
        if (!entry.type && type && *type)
            entry.type = type;
        list->entries->pdata[number] = shared_entry(list, &entry);
    }
}

/* Programs often upload into a pinned buffer, and copy from there. */
static void follow_copy(struct clr_input_list *list, const struct clr_op *op)
{
    g_autoptr(GArray) taken = NULL;
    struct clr_access from;
    struct clr_access to;
    size_t cursor = 0;

    if (!clr_next_access(op, &cursor, &from) || !clr_next_access(op, &cursor, &to))
        return;
    taken = take_waiting(list, op->transfer.from.memory, from.span);
    /* Only the latest go on, so that copies back and forth stay cheap. */
    for (guint i = taken ? MIN(taken->len, MAX_SEARCHED) : 0; i > 0; i--)
        add_waiting(list, op->transfer.to.memory,
                    (struct waiting){g_array_index(taken, size_t, i - 1), to.span});
}

static void add_input(struct clr_input_list *list, const struct clr_op *op)
{
    struct clr_input_entry entry = clr_input_of_upload(&op->transfer);
    struct clr_access to;

    if (list->entries->len >= MAX_PLACED)
        entry.memory = 0;
    if (clr_next_access(op, &(size_t){0}, &to))
        add_waiting(list, op->transfer.to.memory, (struct waiting){list->entries->len, to.span});
    g_ptr_array_add(list->entries, shared_entry(list, &entry));
}

void clr_input_list_follow(struct clr_input_list *list, const struct clr_op *op)
{
    if (clr_op_has_transfer(op) && op->transfer.way)
        add_input(list, op);
    else if (op->kind == CLR_OP_COPY)
        follow_copy(list, op);
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (op->launch.args[i].kind == CLR_VALUE_MEMORY)
            follow_argument(list, &op->launch, i);
}

size_t clr_input_list_count(const struct clr_input_list *list)
{
    return list->entries->len;
}

const struct clr_input_entry *clr_input_list_at(const struct clr_input_list *list, size_t number)
{
    return list->entries->pdata[number];
}
