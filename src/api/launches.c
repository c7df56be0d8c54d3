/* A trace's launches, as a walk over all or one by one. */
#include "api/describe.h"
#include "api/objects.h"
#include "base/host.h"
#include "graph/resolve/resolver.h"
#include "graph/source/source.h"

/* It owns the texts of its view. */
struct described_launch {
    struct clr_trace_launch view;
    json_t *values;
    const char *lists[]; /* These are the names and the values, each with a NULL. */
};

static void free_described(void *pointer)
{
    struct described_launch *launch = pointer;

    json_decref(launch->values);
    g_free(launch);
}

/* The table maps a kernel to the types of its parameters, and keeps the kernel alive. */
static GHashTable *new_type_table(void)
{
    return g_hash_table_new_full(NULL, NULL, clr_unref, g_free);
}

/* Guessing a type reads the kernel's source, so it is done once for each kernel. */
static const struct clr_type *types_of(GHashTable *table, const struct clr_launch *launch)
{
    struct clr_kernel *kernel = launch->kernel;
    struct clr_type *types = g_hash_table_lookup(table, kernel);

    if (types)
        return types;
    types = g_new0(struct clr_type, kernel->count + 1);
    for (size_t i = 0; i < kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_BYTES)
            types[i] =
                clr_guess_type(kernel->program, kernel->params[i].type, launch->args[i].size);
    g_hash_table_insert(table, clr_ref(kernel), types);
    return types;
}

static struct described_launch *describe(GHashTable *type_table, const struct clr_launch *launch)
{
    const struct clr_kernel *kernel = launch->kernel;
    const struct clr_type *types = types_of(type_table, launch);
    struct described_launch *described =
        g_malloc0(sizeof *described + 2 * (kernel->count + 1) * sizeof *described->lists);
    struct clr_trace_launch *view = &described->view;
    const char **names = described->lists;
    const char **values = names + kernel->count + 1;

    described->values = json_array();
    *view = (struct clr_trace_launch){.number = launch->number,
                                      .kernel = kernel->name,
                                      .dimensions = launch->range.dimensions,
                                      .argument_count = kernel->count,
                                      .names = names,
                                      .values = values};
    for (size_t i = 0; i < kernel->count; i++) {
        json_array_append_new(described->values, clr_describe_value(&launch->args[i], types[i]));
        names[i] = clr_argument_name(kernel, i);
        values[i] = json_string_value(json_array_get(described->values, i));
    }
    memcpy(view->global, launch->range.global, sizeof view->global);
    memcpy(view->local, launch->range.local, sizeof view->local);
    memcpy(view->offset, launch->range.offset, sizeof view->offset);
    return described;
}

struct walk {
    bool (*visit)(void *context, const struct clr_trace_launch *launch);
    void *context;
    GHashTable *types;
    bool stopped;
};

static int visit_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct walk *walk = context;
    struct described_launch *launch;

    if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    if (op->kind != CLR_OP_LAUNCH)
        return 0;
    launch = describe(walk->types, &op->launch);
    walk->stopped = !walk->visit(walk->context, &launch->view);
    free_described(launch);
    return walk->stopped ? -1 : 0;
}

int clr_trace_walk_launches(struct clr_trace *trace,
                            bool (*visit)(void *context, const struct clr_trace_launch *launch),
                            void *context, struct clr_error *err)
{
    g_autoptr(GHashTable) types = new_type_table();
    struct walk walk = {.visit = visit, .context = context, .types = types};
    int status = clr_resolve(trace->reader, (struct clr_route){{visit_op, &walk}}, NULL, err);

    if (walk.stopped)
        return 1;
    return status < 0 ? -1 : clr_reader_check_whole(trace->reader, err);
}

struct clr_launch_cursor {
    struct clr_reader *reader;
    struct clr_resolver *resolver; /* It is NULL before a pass. */
    struct clr_summary summary;
    bool has_ended;
    GHashTable *types;
    uint64_t wanted; /* The launches before this one are passed over. */
    /* These are the described launches from there on, by number. A user event can make some come
     * before their turn. */
    GHashTable *arrived;
};

struct clr_launch_cursor *clr_launch_cursor_new(const struct clr_trace *trace,
                                                struct clr_error *err)
{
    struct clr_launch_cursor cursor = {0};

    clr_fill_standard_descriptors();
    cursor.reader = clr_reader_open(trace->full_path, err);
    clr_restore_standard_descriptors();
    if (!cursor.reader)
        return NULL;
    cursor.types = new_type_table();
    cursor.arrived = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_described);
    return g_memdup2(&cursor, sizeof cursor);
}

static void end_pass(struct clr_launch_cursor *cursor)
{
    g_hash_table_remove_all(cursor->arrived);
    g_hash_table_remove_all(cursor->types);
    g_clear_pointer(&cursor->resolver, clr_resolver_free);
    cursor->has_ended = false;
}

void clr_launch_cursor_free(struct clr_launch_cursor *cursor)
{
    if (!cursor)
        return;
    end_pass(cursor);
    g_hash_table_unref(cursor->arrived);
    g_hash_table_unref(cursor->types);
    clr_summary_clear(&cursor->summary);
    clr_reader_close(cursor->reader);
    g_free(cursor);
}

static int keep_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_launch_cursor *cursor = context;
    struct described_launch *launch;

    (void)err;
    if (op->kind != CLR_OP_LAUNCH || op->launch.number < cursor->wanted)
        return 0;
    launch = describe(cursor->types, &op->launch);
    g_hash_table_replace(cursor->arrived, &launch->view.number, launch);
    return 0;
}

static gboolean is_before(void *number, void *launch, void *wanted)
{
    (void)launch;
    return *(const uint64_t *)number < *(const uint64_t *)wanted;
}

const struct clr_trace_launch *clr_launch_cursor_seek(struct clr_launch_cursor *cursor,
                                                      uint64_t number, struct clr_error *err)
{
    const struct clr_route route = {.sink = {keep_op, cursor}, .skips_changes = true};
    const struct described_launch *found;

    if (number < cursor->wanted)
        end_pass(cursor);
    if (!cursor->resolver) {
        cursor->resolver = clr_resolver_new(cursor->reader, route, &cursor->summary);
        clr_reader_rewind(cursor->reader);
    }
    cursor->wanted = number;
    g_hash_table_foreach_remove(cursor->arrived, is_before, &number);
    while (!(found = g_hash_table_lookup(cursor->arrived, &number)) && !cursor->has_ended) {
        if (clr_resolver_step(cursor->resolver, &cursor->has_ended, err) < 0) {
            end_pass(cursor);
            return NULL;
        }
    }
    if (found)
        return &found->view;
    if (number < cursor->summary.launches)
        clr_error_set(err, CLR_BAD_INPUT,
                      "launch %zu never ran, or the trace lacks it; `clreplay dump` shows its call",
                      number);
    else
        clr_error_set(err, CLR_BAD_INPUT, "there is no launch %zu; the trace has %zu", number,
                      cursor->summary.launches);
    return NULL;
}
