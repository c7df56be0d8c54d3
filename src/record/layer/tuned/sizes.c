#include "record/layer/tuned/sizes.h"

#include "record/layer/state/hash.h"
#include "record/layer/state/memory.h"
#include "record/layer/tuned/questions.h"

/* A mark is its own number times this, plus 0 or else 1 + the winner. */
enum { MARK_STEP = CLR_MAX_WINNERS + 1 };

static _Atomic bool has_been_led[CLR_MAX_WINNERS];

static struct memory *memory_argument(const struct kernel *kernel, cl_uint index)
{
    struct object *object = value_object(&kernel->values[index]);

    return object && object->kind != OBJECT_SAMPLER ? ((struct memory *)object)->root : NULL;
}

void mark_memory(const struct kernel *kernel, const struct tuned_size *size)
{
    static _Atomic uint64_t marks;
    uint64_t mark = ++marks * MARK_STEP + (size ? 1 + size->winner : 0);

    if (size && size->part == CLR_PART_LEADS)
        has_been_led[size->winner] = true;
    for (cl_uint i = 0; i < kernel->function->count; i++) {
        struct memory *memory = memory_argument(kernel, i);

        if (memory && !kernel->function->params[i].is_read_only &&
            !(memory->flags & CL_MEM_READ_ONLY))
            atomic_store_explicit(&memory->tuning_mark, mark, memory_order_relaxed);
    }
}

static uint64_t latest_mark(const struct kernel *kernel)
{
    uint64_t latest = 0;

    for (cl_uint i = 0; i < kernel->function->count; i++) {
        const struct memory *memory = memory_argument(kernel, i);

        if (memory && memory->tuning_mark > latest)
            latest = memory->tuning_mark;
    }
    return latest;
}

static bool is_marked_for(uint64_t mark, const struct tuned_size *size)
{
    return mark % MARK_STEP == 1 + size->winner;
}

static uint64_t digest_of_size(const struct tuned_launch *launch, const struct tuning *tuning)
{
    const struct arguments_list *counted = &tuning->sizes[0].arguments;
    uint64_t digest = XXH3_64bits(&launch->range, sizeof launch->range);

    for (size_t i = 0; i < counted->count; i++) {
        const struct value *value = &launch->kernel->values[counted->items[i].index];

        if (value->form == CLR_ARG_BYTES)
            digest = XXH3_64bits_withSeed(value_bytes(value), value->number, digest);
    }
    return digest;
}

static void tell_of_size(const struct tuned_launch *launch, struct tuning *tuning)
{
    uint64_t digest;

    if (tuning->told_count == MAX_TOLD_SIZES)
        return;
    digest = digest_of_size(launch, tuning);
    for (size_t i = 0; i < tuning->told_count; i++)
        if (tuning->told[i] == digest)
            return;
    tuning->told[tuning->told_count++] = digest;
    tell(launch, CLR_TELL_UNTUNED);
}

struct tuned_size *choose_size(const struct tuned_launch *launch, struct tuning *tuning)
{
    uint64_t mark = tuning->has_parts ? latest_mark(launch->kernel) : 0;
    bool is_torn = false;

    for (struct tuned_size *size = tuning->sizes; size < tuning->sizes + tuning->count; size++) {
        if (size->part == CLR_PART_FOLLOWS) {
            if (!has_been_led[size->winner] || (mark && !is_marked_for(mark, size)))
                continue;
            is_torn |= mark != 0;
        }
        if (size->range.global[0] == launch->range.global[0] &&
            memcmp(&size->range, &launch->range, sizeof size->range) == 0 &&
            arguments_fit(&size->arguments, launch->kernel))
            return size;
    }
    if (is_torn && !tuning->has_told_of_tear)
        tell(launch, CLR_TELL_TORN);
    tuning->has_told_of_tear |= is_torn;
    tell_of_size(launch, tuning);
    return NULL;
}
