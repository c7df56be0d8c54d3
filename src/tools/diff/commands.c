#include "tools/diff/commands.h"

#include "graph/source/source.h"
#include "graph/value_text.h"
#include "tools/diff/buffers.h"
#include "tools/diff/contents.h"
#include "tools/diff/pairing.h"
#include "tools/diff/step_text.h"

struct walk {
    const struct clr_steps *sides;
    struct clr_trace_differences *differences;
    struct clr_diff_facts *facts;
    const size_t *partners;
    struct clr_buffer_pairs buffers;
    const struct clr_step *steps[2]; /* One of them is NULL if the other has no partner. */
};

/* Transfers are reported together if they serve one argument, or else one buffer. */
static struct clr_difference_key key_of(const struct clr_catalog *catalog,
                                        const struct clr_step *step, const char *what)
{
    struct clr_difference_key key = {.what = what, .subject = step->kind};

    if (step->kind == CLR_OP_LAUNCH) {
        key.kernel = step->launch->kernel->name;
    } else if (step->kind == CLR_OP_WRITE) {
        const struct clr_input_entry *input = clr_input_list_at(catalog->inputs, step->number);

        key.kernel = input->kernel ? input->kernel->name : NULL;
        key.argument = input->kernel ? clr_argument_name(input->kernel, input->argument) : NULL;
    } else if (step->kind == CLR_OP_READ) {
        const struct clr_origin *origin =
            &g_array_index(catalog->outputs, struct clr_output_entry, step->number).origin;

        key.kernel = origin->kernel;
        key.argument = origin->kernel ? origin->argument : NULL;
    }
    if (!key.kernel && clr_step_has_transfer(step)) {
        const struct clr_step_transfer *transfer = step->transfer;

        key.subject += CLR_OP_KIND_COUNT *
                       (transfer->to.memory ? transfer->to : transfer->from).memory->object.id;
    }
    return key;
}

/* Returns NULL if there has been one like it. The argument and the part may be NULL. */
static struct clr_trace_difference *add(struct walk *walk, const char *what, const char *argument,
                                        const char *part)
{
    size_t side = walk->steps[0] ? 0 : 1;
    const struct clr_step *step = walk->steps[side];
    const struct clr_step *partner = walk->steps[!side];
    struct clr_difference_key key = key_of(&walk->sides[side].catalog, step, what);
    struct clr_trace_difference *difference;
    GString *title;

    key.argument = argument ? argument : key.argument;
    key.subject = key.subject * 2 + side;
    difference = clr_count_difference(
        walk->differences, strcmp(what, "output") == 0 ? CLR_OF_RESULTS : CLR_OF_COMMANDS, key);
    if (!difference)
        return NULL;
    difference->places[side] = clr_step_place(step);
    difference->places[!side] = partner ? clr_step_place(partner) : NULL;
    title = g_string_new(difference->places[side]);
    if (partner && partner->number != step->number)
        g_string_append_printf(title, " (%s)", difference->places[1]);
    if (step->kind == CLR_OP_LAUNCH)
        g_string_append_printf(title, ", kernel %s", key.kernel);
    else if (key.kernel)
        g_string_append_printf(title, ", %s %s%s%s", step->kind == CLR_OP_READ ? "from" : "for",
                               key.kernel, key.argument ? "." : "",
                               key.argument ? key.argument : "");
    if (part)
        g_string_append_printf(title, ", %s%s%s", part, argument ? " " : "",
                               argument ? argument : "");
    difference->title = g_string_free(title, false);
    return difference;
}

static void compare_buffers(struct walk *walk, const char *argument, struct clr_value one,
                            struct clr_value other)
{
    enum clr_buffer_match match = clr_match_buffers(&walk->buffers, one.memory, other.memory);
    const char *what = argument ? "argument" : "memory";
    struct clr_trace_difference *difference;

    if (match == CLR_SAME_BUFFER && one.offset == other.offset)
        return;
    difference = add(walk, what, argument, what);
    if (!difference)
        return;
    difference->remark = match == CLR_OTHER_BUFFER ? g_strdup("another buffer") : NULL;
    difference->values[0] = clr_buffer_text(one.memory, one.offset, other.memory);
    difference->values[1] = clr_buffer_text(other.memory, other.offset, one.memory);
}

static char *argument_text(const struct clr_kernel *kernel, size_t index,
                           const struct clr_value *value)
{
    const struct clr_sampler_record *sampler =
        value->kind == CLR_VALUE_SAMPLER ? &value->sampler->settings : NULL;

    if (sampler)
        return g_strdup_printf("sampler (normalized %zu, addressing %#zx, filter %#zx)",
                               sampler->normalized, sampler->addressing, sampler->filter);
    return clr_value_text(value,
                          clr_guess_type(value->kind == CLR_VALUE_BYTES ? kernel->program : NULL,
                                         kernel->params[index].type, value->size));
}

static bool values_are_equal(const struct clr_value *one, const struct clr_value *other)
{
    if (one->kind != other->kind)
        return false;
    if (one->kind == CLR_VALUE_SAMPLER)
        return one->sampler->settings.normalized == other->sampler->settings.normalized &&
               one->sampler->settings.addressing == other->sampler->settings.addressing &&
               one->sampler->settings.filter == other->sampler->settings.filter;
    return (one->kind != CLR_VALUE_BYTES && one->kind != CLR_VALUE_LOCAL) ||
           clr_value_equal(one, other);
}

/* Large structs are shown by their size alone, so the place must be named. */
static char *first_differing_byte(const struct clr_value *one, const struct clr_value *other)
{
    const char *first = clr_value_bytes(one);
    const char *second = clr_value_bytes(other);
    size_t place = 0;

    while (place < one->size && first[place] == second[place])
        place++;
    return g_strdup_printf("from byte %zu", place);
}

/* An index is CLR_UNPAIRED where the kernel has no such parameter. */
static void compare_argument(struct walk *walk, const size_t *indices)
{
    size_t named = indices[0] == CLR_UNPAIRED ? 1 : 0;
    const struct clr_value *values[2];
    struct clr_trace_difference *difference;
    const char *name;

    for (size_t side = 0; side < 2; side++)
        values[side] =
            indices[side] == CLR_UNPAIRED
                ? NULL
                : clr_step_argument(&walk->sides[side], walk->steps[side], indices[side]);
    name = clr_argument_name(walk->steps[named]->launch->kernel, indices[named]);
    if (values[0] && values[1] && values_are_equal(values[0], values[1])) {
        if (values[0]->kind == CLR_VALUE_MEMORY)
            compare_buffers(walk, name, *values[0], *values[1]);
        return;
    }
    difference = add(walk, "argument", name, "argument");
    if (!difference)
        return;
    for (size_t side = 0; side < 2; side++)
        difference->values[side] = values[side] ? argument_text(walk->steps[side]->launch->kernel,
                                                                indices[side], values[side])
                                                : g_strdup("no such parameter");
    if (values[0] && values[1] && strcmp(difference->values[0], difference->values[1]) == 0)
        difference->remark = first_differing_byte(values[0], values[1]);
}

static void compare_launches(struct walk *walk)
{
    const struct clr_step_launch *one = walk->steps[0]->launch;
    const struct clr_step_launch *other = walk->steps[1]->launch;
    struct clr_trace_difference *difference = NULL;

    walk->facts->paired_launches++;
    if (memcmp(&one->range, &other->range, sizeof one->range) != 0)
        difference = add(walk, "range", NULL, "range");
    if (difference) {
        difference->values[0] = clr_range_text(&one->range);
        difference->values[1] = clr_range_text(&other->range);
    }
    for (size_t i = 0; i < one->kernel->count; i++)
        compare_argument(walk, (size_t[]){i, clr_pair_parameter(one->kernel, i, other->kernel)});
    for (size_t i = 0; i < other->kernel->count; i++)
        if (clr_pair_parameter(other->kernel, i, one->kernel) == CLR_UNPAIRED)
            compare_argument(walk, (size_t[]){CLR_UNPAIRED, i});
}

static void compare_texts(struct walk *walk, const char *what,
                          char *(*text_of)(const struct clr_step_transfer *transfer))
{
    g_autofree char *one = text_of(walk->steps[0]->transfer);
    g_autofree char *other = text_of(walk->steps[1]->transfer);
    struct clr_trace_difference *difference =
        strcmp(one, other) == 0 ? NULL : add(walk, what, NULL, what);

    if (difference) {
        difference->values[0] = g_steal_pointer(&one);
        difference->values[1] = g_steal_pointer(&other);
    }
}

static int compare_transfers(struct walk *walk, struct clr_error *err)
{
    const struct clr_step_transfer *one = walk->steps[0]->transfer;
    const struct clr_step_transfer *other = walk->steps[1]->transfer;
    enum clr_op_kind kind = walk->steps[0]->kind;
    struct clr_trace_difference *difference;

    if (one->from.memory && other->from.memory)
        compare_buffers(walk, NULL, (struct clr_value){.memory = one->from.memory},
                        (struct clr_value){.memory = other->from.memory});
    if (one->to.memory && other->to.memory)
        compare_buffers(walk, NULL, (struct clr_value){.memory = one->to.memory},
                        (struct clr_value){.memory = other->to.memory});
    if (one->way != CLR_INPUT_BY_CREATION || other->way != CLR_INPUT_BY_CREATION)
        compare_texts(walk, "region", clr_region_text);
    if (kind == CLR_OP_FILL)
        compare_texts(walk, "pattern", clr_pattern_text);
    compare_texts(walk, "manner", clr_manner_text);
    if (kind != CLR_OP_WRITE && kind != CLR_OP_READ)
        return 0;
    if (!(one->digest[0] | one->digest[1]) || !(other->digest[0] | other->digest[1])) {
        walk->facts->unchecked++;
        return 0;
    }
    if (memcmp(one->digest, other->digest, sizeof one->digest) == 0 ||
        clr_step_bytes(&walk->sides[0], walk->steps[0]).size !=
            clr_step_bytes(&walk->sides[1], walk->steps[1]).size)
        return 0;
    difference = add(walk, kind == CLR_OP_READ ? "output" : "upload", NULL, NULL);
    return difference ? clr_describe_contents(walk->sides, walk->steps, difference, err) : 0;
}

static int by_number(const void *one, const void *other)
{
    return (*(const size_t *)one > *(const size_t *)other) -
           (*(const size_t *)one < *(const size_t *)other);
}

/* The order of a wait list means nothing. */
static bool await_the_same(const struct walk *walk)
{
    size_t count = walk->steps[0]->waits;
    g_autofree size_t *makers = NULL;

    if (!count || count != walk->steps[1]->waits)
        return count == walk->steps[1]->waits;
    makers = g_new(size_t, 2 * count);
    for (size_t i = 0; i < count; i++) {
        uint32_t one = clr_step_awaited(&walk->sides[0], walk->steps[0], i);
        uint32_t other = clr_step_awaited(&walk->sides[1], walk->steps[1], i);

        makers[i] = one ? walk->partners[one - 1] : CLR_UNPAIRED;
        makers[count + i] = other ? other - 1 : CLR_UNPAIRED;
    }
    qsort(makers, count, sizeof *makers, by_number);
    qsort(makers + count, count, sizeof *makers, by_number);
    return memcmp(makers, makers + count, count * sizeof *makers) == 0;
}

static void compare_order(struct walk *walk)
{
    struct clr_trace_difference *waits =
        await_the_same(walk) ? NULL : add(walk, "waits", NULL, "waits for");
    struct clr_trace_difference *queue = NULL;
    uint64_t properties[2] = {0};

    for (size_t side = 0; side < 2 && walk->steps[0]->queue && walk->steps[1]->queue; side++)
        properties[side] =
            g_array_index(walk->sides[side].queues, uint64_t, walk->steps[side]->queue - 1);
    if (properties[0] != properties[1])
        queue = clr_count_difference(
            walk->differences, CLR_OF_COMMANDS,
            (struct clr_difference_key){"queue", .subject = walk->steps[0]->queue});
    for (size_t side = 0; side < 2; side++) {
        if (waits)
            waits->values[side] = clr_awaited_text(&walk->sides[side], walk->steps[side]);
        if (queue) {
            queue->places[side] = clr_step_place(walk->steps[side]);
            queue->values[side] = clr_queue_text(properties[side]);
        }
    }
    if (queue)
        queue->title = g_strconcat(queue->places[0], ", its queue", NULL);
}

static int compare_steps(struct walk *walk, const struct clr_step *one,
                         const struct clr_step *other, struct clr_error *err)
{
    walk->steps[0] = one;
    walk->steps[1] = other;
    if (!one != !other)
        add(walk, "command", NULL, NULL);
    if (!one || !other)
        return 0;
    compare_order(walk);
    if (one->kind == CLR_OP_LAUNCH)
        compare_launches(walk);
    return clr_step_has_transfer(one) ? compare_transfers(walk, err) : 0;
}

/* Goes through the first side. Each step that only the second has comes in where it stands. */
static int walk_steps(struct walk *walk, const bool *is_taken, struct clr_error *err)
{
    const struct clr_steps *sides = walk->sides;
    size_t next = 0;
    size_t latest = 0;

    for (size_t i = 0; i <= sides[0].list->len; i++) {
        const struct clr_step *one = i < sides[0].list->len ? clr_step_at(sides, i) : NULL;
        size_t partner = one ? walk->partners[i] : sides[1].list->len;

        for (; partner != CLR_UNPAIRED && next < partner; next++)
            if (!is_taken[next])
                compare_steps(walk, NULL, clr_step_at(&sides[1], next), err);
        if (one && one->queue && partner != CLR_UNPAIRED) {
            walk->facts->is_interleaved_otherwise |= partner < latest;
            latest = partner;
        }
        if (one && compare_steps(walk, one,
                                 partner == CLR_UNPAIRED ? NULL : clr_step_at(&sides[1], partner),
                                 err) < 0)
            return -1;
    }
    return 0;
}

int clr_diff_commands(const struct clr_steps *sides, const size_t *partners,
                      struct clr_trace_differences *differences, struct clr_diff_facts *facts,
                      struct clr_error *err)
{
    struct walk walk = {sides, differences, facts, partners, clr_buffer_pairs_new()};
    g_autofree bool *is_taken = g_new0(bool, sides[1].list->len + 1);
    int status;

    for (size_t i = 0; i < sides[0].list->len; i++)
        if (partners[i] != CLR_UNPAIRED)
            is_taken[partners[i]] = true;
    status = walk_steps(&walk, is_taken, err);
    clr_buffer_pairs_clear(&walk.buffers);
    return status;
}
