#include "graph/resolve/state.h"

#include "base/texts.h"

static struct clr_object **recent_of(struct clr_resolver *resolver, uint64_t id)
{
    return &resolver->recent[id % CLR_COUNT(resolver->recent)];
}

void *clr_resolver_find(struct clr_resolver *resolver, uint64_t id, enum clr_object_kind kind)
{
    struct clr_object **recent = recent_of(resolver, id);

    if (!*recent || (*recent)->id != id)
        *recent = g_hash_table_lookup(resolver->objects, GSIZE_TO_POINTER(id));
    return *recent && (*recent)->kind == kind ? *recent : NULL;
}

static void count(struct clr_resolver *resolver, const struct clr_object *object, int change)
{
    if (object)
        clr_quota_use(&resolver->quotas,
                      object->kind == CLR_OBJECT_EVENT ? CLR_QUOTA_EVENTS : CLR_QUOTA_OBJECTS,
                      change);
}

void clr_resolver_forget(struct clr_resolver *resolver, uint64_t id)
{
    count(resolver, g_hash_table_lookup(resolver->objects, GSIZE_TO_POINTER(id)), -1);
    *recent_of(resolver, id) = NULL;
    g_hash_table_remove(resolver->objects, GSIZE_TO_POINTER(id));
}

void *clr_resolver_enter(struct clr_resolver *resolver, void *object)
{
    void *id = GSIZE_TO_POINTER(((struct clr_object *)object)->id);
    void *displaced = g_hash_table_lookup(resolver->objects, id);

    /* The op being made may point to it. */
    if (displaced)
        g_ptr_array_add(resolver->displaced, clr_ref(displaced));
    g_hash_table_insert(resolver->objects, id, object);
    count(resolver, displaced, -1);
    count(resolver, object, 1);
    resolver->summary->last_id = MAX(resolver->summary->last_id, GPOINTER_TO_SIZE(id));
    *recent_of(resolver, GPOINTER_TO_SIZE(id)) = object;
    return object;
}

/* Events of unrecorded calls are left out; the summary names those calls. */
void clr_resolver_set_waits(struct clr_resolver *resolver, struct clr_op *op,
                            struct clr_numbers events)
{
    if (!events.count)
        return;
    g_ptr_array_set_size(resolver->waits, 0);
    for (size_t i = 0; i < events.count; i++) {
        struct clr_event *event = clr_resolver_find(resolver, events.items[i], CLR_OBJECT_EVENT);

        if (event)
            g_ptr_array_add(resolver->waits, event);
    }
    op->wait_count = resolver->waits->len;
    op->waits = (struct clr_event **)resolver->waits->pdata;
}

const struct clr_kernel_setting *clr_resolver_setting(struct clr_resolver *resolver,
                                                      const struct clr_kernel *kernel)
{
    return &((const struct clr_kernel_state *)clr_find_entry(resolver->kernels, kernel))->setting;
}

int clr_resolver_emit(struct clr_resolver *resolver, struct clr_op *op, struct clr_error *err)
{
    const struct clr_filter *filter = &resolver->route.filter;
    struct clr_sink gates = {.take = clr_gates_take, .context = &resolver->gates};
    int64_t held = (int64_t)resolver->gates.held_bytes;
    int status;

    op->record = resolver->summary->records;
    clr_origins_follow(resolver->origins, op);
    status = filter->pass ? filter->pass(filter->context, op, gates, err)
                          : clr_gates_take(&resolver->gates, op, err);
    clr_quota_use(&resolver->quotas, CLR_QUOTA_HELD, (int64_t)resolver->gates.held_bytes - held);
    return status;
}

int clr_resolver_missing(struct clr_resolver *resolver, const char *what, struct clr_error *err)
{
    return clr_resolver_emit(resolver, &(struct clr_op){.kind = CLR_OP_MISSING, .missing = what},
                             err);
}

void clr_list_once(struct clr_resolver *resolver, GPtrArray *list, const char *text)
{
    const char *interned = clr_intern(text);

    if (g_ptr_array_find(list, interned, NULL))
        return;
    g_ptr_array_add(list, (void *)interned);
    clr_quota_use(&resolver->quotas, CLR_QUOTA_NAMES, 1);
    clr_quota_use(&resolver->quotas, CLR_QUOTA_TEXT, (int64_t)strlen(text));
}
