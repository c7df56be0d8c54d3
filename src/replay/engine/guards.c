#include "replay/engine/guards.h"

#include "base/texts.h"
#include "graph/access.h"

enum { MIN_NEAR = 16 << 10, MAX_NEAR = 256 << 10, MAX_NAMES = 3 };
/* Real numbers made of these are tiny: they change under `+=`, and vanish in a sum that reads them.
 */
enum { FIRST_BYTE = 0x18, BYTE_COUNT = 8 };

struct clr_guards {
    struct clr_executor *executor;
    GPtrArray *list;    /* These are struct clr_guard. */
    GHashTable *places; /* It gives the index of a buffer's first guard. */
    GPtrArray *reads;
    enum clr_guard_value value;
    size_t inverted; /* So many guards have the other value. */
    bool were_inspected, were_damaged;
};

static void free_guard(void *pointer)
{
    struct clr_guard *guard = pointer;

    clr_unref(guard->buffer);
    g_ptr_array_unref(guard->readers);
    g_ptr_array_unref(guard->writers);
    g_free(guard);
}

struct clr_guards *clr_guards_new(struct clr_executor *executor)
{
    struct clr_guards guards = {
        .executor = executor,
        .list = g_ptr_array_new_with_free_func(free_guard),
        .places = g_hash_table_new(NULL, NULL),
        .reads = g_ptr_array_new_with_free_func(clr_op_free),
        .value = CLR_GUARD_USUAL,
    };

    return g_memdup2(&guards, sizeof guards);
}

void clr_guards_free(struct clr_guards *guards)
{
    if (!guards)
        return;
    g_ptr_array_unref(guards->reads);
    g_hash_table_unref(guards->places);
    g_ptr_array_unref(guards->list);
    g_free(guards);
}

/* A quarter covers a row of all but the flattest arrays. */
size_t clr_near_guard(size_t size)
{
    return CLAMP(size / 4 / MIN_NEAR * MIN_NEAR, MIN_NEAR, MAX_NEAR);
}

void clr_pad_buffer(struct clr_executor *executor, const struct clr_memory *buffer, size_t front,
                    size_t back, unsigned number)
{
    struct clr_storage *storage = clr_executor_storage(executor, buffer);

    storage->padded = clr_buffer_new(0, front + buffer->size + back, 0);
    storage->padding = front;
    storage->guard_byte = FIRST_BYTE + number % BYTE_COUNT;
    clr_executor_storage(executor, storage->padded)->defined = true;
}

size_t clr_guards_count(const struct clr_guards *guards)
{
    return guards->list->len;
}

const struct clr_guard *clr_guard_at(const struct clr_guards *guards, size_t index)
{
    return guards->list->pdata[index];
}

static void add_guard(struct clr_guards *guards, struct clr_memory *buffer, bool is_in_front)
{
    const struct clr_storage *storage = clr_executor_storage(guards->executor, buffer);
    size_t width =
        is_in_front ? storage->padding : storage->padded->size - storage->padding - buffer->size;
    struct clr_guard guard = {
        .buffer = clr_ref(buffer),
        .storage = storage,
        .is_in_front = is_in_front,
        .width = width,
        .near = MIN(width, clr_near_guard(buffer->size)),
        .is_writable = clr_memory_is_allocation(buffer),
        .readers = g_ptr_array_new(),
        .writers = g_ptr_array_new(),
    };

    g_ptr_array_add(guards->list, g_memdup2(&guard, sizeof guard));
}

/* One more than a message shows, so that it can tell that there are more. */
static void add_names(GPtrArray *names, struct clr_memory *buffer, const struct clr_launch *launch,
                      bool only_writers)
{
    const struct clr_kernel *kernel = launch->kernel;

    for (size_t i = 0; i < kernel->count && names->len <= MAX_NAMES; i++) {
        g_autofree char *name = NULL;

        if (launch->args[i].kind != CLR_VALUE_MEMORY ||
            clr_memory_owner(launch->args[i].memory) != buffer ||
            (only_writers && !clr_may_write(kernel, i, launch->args[i].memory)))
            continue;
        name = g_strconcat(kernel->name, ".", clr_argument_name(kernel, i), NULL);
        if (!g_ptr_array_find(names, clr_intern(name), NULL))
            g_ptr_array_add(names, (void *)clr_intern(name));
    }
}

void clr_guards_add(struct clr_guards *guards, struct clr_memory *buffer,
                    const struct clr_launch *launch)
{
    size_t first;

    if (!g_hash_table_contains(guards->places, buffer)) {
        g_hash_table_insert(guards->places, buffer, GSIZE_TO_POINTER(guards->list->len));
        add_guard(guards, buffer, false);
        add_guard(guards, buffer, true);
    }
    first = GPOINTER_TO_SIZE(g_hash_table_lookup(guards->places, buffer));
    for (size_t i = first; launch && i < first + 2; i++) {
        struct clr_guard *guard = guards->list->pdata[i];

        add_names(guard->readers, buffer, launch, false);
        add_names(guard->writers, buffer, launch, true);
        guard->is_writable |= guard->writers->len > 0;
    }
}

/* The bytes of a guard between two distances from its buffer, as a span of the padded one. */
static struct clr_span span_of(const struct clr_guard *guard, size_t from, size_t to)
{
    size_t start = guard->storage->padding;
    size_t end = start + guard->buffer->size;

    return guard->is_in_front ? (struct clr_span){start - to, start - from}
                              : (struct clr_span){end + from, end + to};
}

struct clr_span clr_guard_near_span(const struct clr_guard *guard)
{
    return span_of(guard, 0, guard->near);
}

static int fill(const struct clr_guards *guards, const struct clr_guard *guard, size_t width,
                enum clr_guard_value value, struct clr_error *err)
{
    struct clr_span span = span_of(guard, 0, width);
    unsigned char pattern[16];
    struct clr_op op = {.kind = CLR_OP_FILL,
                        .transfer = {.to = clr_side_at(guard->storage->padded, span.begin),
                                     .extent = {{width, 1, 1}},
                                     .data = {.size = sizeof pattern, .bytes = pattern}}};

    memset(pattern, guard->storage->guard_byte ^ (int)value, sizeof pattern);
    while ((span.begin | width) % op.transfer.data.size)
        op.transfer.data.size /= 2;
    return width ? clr_execute(guards->executor, &op, err) : 0;
}

static struct clr_op read_of(const struct clr_guard *guard, size_t from, size_t to)
{
    return (struct clr_op){
        .kind = CLR_OP_READ,
        .transfer = {.from = clr_side_at(guard->storage->padded, span_of(guard, from, to).begin),
                     .extent = {{to - from, 1, 1}}}};
}

static bool is_watched(const struct clr_guard *guard)
{
    return guard->is_writable && guard->width;
}

int clr_guards_fill(struct clr_guards *guards, struct clr_error *err)
{
    for (size_t i = 0; i < guards->list->len; i++) {
        const struct clr_guard *guard = clr_guard_at(guards, i);
        struct clr_op read = read_of(guard, 0, guard->near);

        if (is_watched(guard))
            g_ptr_array_add(guards->reads, clr_op_copy(&read));
        if (fill(guards, guard, guard->width, CLR_GUARD_USUAL, err) < 0)
            return -1;
    }
    return 0;
}

enum clr_guard_value clr_guards_value(const struct clr_guards *guards)
{
    return guards->value;
}

int clr_guards_invert(struct clr_guards *guards, size_t count, struct clr_error *err)
{
    enum clr_guard_value value =
        count > guards->inverted ? clr_other_guard_value(guards->value) : guards->value;

    for (size_t i = MIN(count, guards->inverted); i < MAX(count, guards->inverted); i++)
        if (fill(guards, clr_guard_at(guards, i), clr_guard_at(guards, i)->near, value, err) < 0)
            return -1;
    guards->inverted = count;
    return 0;
}

int clr_guards_set(struct clr_guards *guards, enum clr_guard_value value, struct clr_error *err)
{
    if (clr_guards_invert(guards, value == guards->value ? 0 : guards->list->len, err) < 0)
        return -1;
    guards->value = value;
    guards->inverted = 0;
    return 0;
}

const GPtrArray *clr_guards_reads(const struct clr_guards *guards)
{
    return guards->reads;
}

/* The place of the changed byte that is nearest to the buffer, among `size`; or `size`. */
static size_t find_change(const struct clr_guard *guard, const unsigned char *bytes, size_t size,
                          enum clr_guard_value value)
{
    unsigned expected = guard->storage->guard_byte ^ value;
    size_t distance = 0;

    if (!size || (bytes[0] == expected && memcmp(bytes, bytes + 1, size - 1) == 0))
        return size;
    while (bytes[guard->is_in_front ? size - 1 - distance : distance] == expected)
        distance++;
    return distance;
}

struct clr_damage clr_guards_examine(const struct clr_guards *guards, const GPtrArray *outputs,
                                     enum clr_guard_value value)
{
    for (size_t i = 0, read = 0; i < guards->list->len; i++) {
        const struct clr_guard *guard = clr_guard_at(guards, i);
        const struct clr_output *output = is_watched(guard) ? outputs->pdata[read++] : NULL;
        size_t distance = output ? find_change(guard, clr_executor_bytes(guards->executor, output),
                                               guard->near, value)
                                 : SIZE_MAX;

        if (distance < guard->near)
            return (struct clr_damage){.guard = guard, .distance = distance};
    }
    return (struct clr_damage){0};
}

/* Gives *distance the first change between two distances, or `to`. */
static int inspect(const struct clr_guards *guards, const struct clr_guard *guard,
                   struct clr_span distances, size_t *distance, struct clr_error *err)
{
    struct clr_transfer read = read_of(guard, distances.begin, distances.end).transfer;
    size_t size = distances.end - distances.begin;
    g_autofree void *bytes =
        size ? clr_executor_fetch_part(guards->executor, read.from, read.extent, err) : NULL;

    *distance = distances.end;
    if (bytes)
        *distance = distances.begin +
                    find_change(guard, bytes, size,
                                distances.begin < guard->near ? guards->value : CLR_GUARD_USUAL);
    return size && !bytes ? -1 : 0;
}

static int mend(const struct clr_guards *guards, const struct clr_guard *guard,
                struct clr_damage *damage, struct clr_error *err)
{
    size_t rim = guard->width - MIN(guard->near, guard->width / 2);
    size_t distance;
    size_t in_rim;

    if (inspect(guards, guard, (struct clr_span){0, guard->near}, &distance, err) < 0 ||
        (distance == guard->near &&
         inspect(guards, guard, (struct clr_span){guard->near, guard->width}, &distance, err) < 0))
        return -1;
    if (distance == guard->width)
        return 0;
    if (inspect(guards, guard, (struct clr_span){rim, guard->width}, &in_rim, err) < 0)
        return -1;
    if (!damage->guard) {
        damage->guard = guard;
        damage->distance = distance;
    }
    damage->may_go_further |= in_rim < guard->width;
    if (fill(guards, guard, guard->width, CLR_GUARD_USUAL, err) < 0)
        return -1;
    return fill(guards, guard, guard->near, guards->value, err);
}

int clr_guards_mend(struct clr_guards *guards, struct clr_damage *damage, struct clr_error *err)
{
    *damage = (struct clr_damage){0};
    for (size_t i = 0; i < guards->list->len; i++)
        if (is_watched(clr_guard_at(guards, i)) &&
            mend(guards, clr_guard_at(guards, i), damage, err) < 0)
            return -1;
    guards->were_inspected = true;
    guards->were_damaged |= damage->guard != NULL;
    return 0;
}

bool clr_guards_have_held(const struct clr_guards *guards)
{
    return guards->were_inspected && !guards->were_damaged;
}

int clr_guards_have_damage(struct clr_guards *guards, struct clr_damage damage, bool *has,
                           struct clr_error *err)
{
    struct clr_span byte = {damage.distance, damage.distance + 1};
    size_t distance;
    int status = inspect(guards, damage.guard, byte, &distance, err);

    *has = distance < byte.end;
    return status;
}

/* As in "past the end of the 256-byte buffer of blur.src or sharpen.dst". */
static char *describe(const struct clr_guard *guard, const GPtrArray *names)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s of the %zu-byte %s",
                    guard->is_in_front ? "before the start" : "past the end", guard->buffer->size,
                    clr_memory_is_allocation(guard->buffer) ? "SVM allocation" : "buffer");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, i ? " or %s" : " of %s",
                               i < MAX_NAMES ? (const char *)names->pdata[i] : "others");
    return g_string_free(text, false);
}

int clr_fail_stray_store(struct clr_damage damage, const struct clr_launch *launch,
                         struct clr_error *err)
{
    const struct clr_guard *guard = damage.guard;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree char *place = NULL;

    if (launch)
        add_names(names, guard->buffer, launch, true);
    place = describe(guard, names->len ? names : guard->writers);
    return clr_fail(err, CLR_FAILED, "out of bounds: a store %s, at byte %s%zu", place,
                    guard->is_in_front ? "-" : "",
                    damage.distance + (guard->is_in_front ? 1 : guard->buffer->size));
}

int clr_fail_stray_read(const struct clr_guard *guard, struct clr_error *err)
{
    g_autofree char *place = describe(guard, guard->readers);

    return clr_fail(err, CLR_FAILED, "out of bounds: the result depends on a read %s", place);
}
