/* Unwinding takes about a microsecond a frame, which is too long for each call. A return address
 * and the stack's depth would be quick to look up, but are the same for all callers of a wrapper.
 *
 * So unwinding also notes where on the stack it found each return address. A function that is at
 * the same instruction with the same stack pointer has its own return address in the same slot.
 * Reading those slots from the innermost on therefore proves that the whole stack is the known one,
 * and reads only what belongs to live frames. Two things would break that proof, and are checked on
 * the way: a frame of varying size, by its frame pointer, and a library that has taken the place of
 * another. */
#include "record/layer/sites/stacks.h"

#include <string.h>
#include <unwind.h>

enum { MAX_FRAMES = 64, MAX_STEPS = 1 << 16, BUCKET_BITS = 12, FRAME_POINTER_REGISTER = 6 };

struct frame {
    uintptr_t address; /* The call returns here. */
    const uintptr_t *stack_pointer;
    uintptr_t frame_pointer;
    const struct module *module;
};

struct unwinding {
    const uintptr_t *start;
    const struct module *interpreter;
    const struct module
        *first_outside; /* This is the first module past the layer and the loader. */
    bool ends_in_interpreter;
    size_t count;
    struct frame frames[MAX_FRAMES];
};

static struct step steps[MAX_STEPS];
static size_t step_count;
static struct step *buckets[1 << BUCKET_BITS];

static void forget_all(void)
{
    memset(buckets, 0, sizeof buckets);
    step_count = 0;
}

static struct step **bucket_of(const struct step *inner, uintptr_t word)
{
    return &buckets[((uintptr_t)inner * 31 + word) * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

static struct step *find_step(const struct step *inner, uintptr_t word)
{
    struct step *step = *bucket_of(inner, word);

    while (step && (step->word != word || step->inner != inner))
        step = step->same_bucket;
    return step;
}

static struct step *follow(const uintptr_t *start)
{
    struct step *step = find_step(NULL, (uintptr_t)start);

    while (step && step->next_slot) {
        uintptr_t word = *step->next_slot;

        if (!step->latest_outer || step->latest_outer->word != word)
            step->latest_outer = find_step(step, word);
        step = step->latest_outer;
        if (step && step->checks_module && !module_is_at(step->module, word)) {
            forget_all();
            return NULL;
        }
    }
    return step;
}

/* The stack ends before a frame that a signal has interrupted, which has no return address. */
static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *pointer)
{
    struct unwinding *unwinding = pointer;
    int is_interrupted = 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): The unwinder gives numbers. */
    struct frame frame = {.stack_pointer = (const uintptr_t *)_Unwind_GetCFA(context),
                          .address = _Unwind_GetIPInfo(context, &is_interrupted)};

    if (!unwinding->count && frame.stack_pointer <= unwinding->start)
        return _URC_NO_REASON;
    frame.module = frame.address && !is_interrupted ? module_at(frame.address) : NULL;
    if (!frame.module || frame.stack_pointer[-1] != frame.address)
        return _URC_END_OF_STACK;
    frame.frame_pointer = _Unwind_GetGR(context, FRAME_POINTER_REGISTER);
    unwinding->frames[unwinding->count++] = frame;
    if (!unwinding->first_outside && !frame.module->is_layer && !frame.module->is_loader)
        unwinding->first_outside = frame.module;
    unwinding->ends_in_interpreter =
        frame.module == unwinding->interpreter && frame.module != unwinding->first_outside;
    return unwinding->ends_in_interpreter || unwinding->count == MAX_FRAMES ? _URC_END_OF_STACK
                                                                            : _URC_NO_REASON;
}

/* These are the frames of libc that start a thread or main, and the program's entry point. */
static void drop_start_up(struct unwinding *unwinding)
{
    const struct frame *frames = unwinding->frames;
    size_t count = unwinding->count;

    if (count > 2 && count < MAX_FRAMES && !unwinding->ends_in_interpreter &&
        frames[count - 2].module->is_libc)
        count--;
    while (count > 1 && frames[count - 1].module->is_libc)
        count--;
    unwinding->count = count;
}

/* Returns NULL if `inner` is known to go on in another way. */
static struct step *add_step(struct step *inner, const uintptr_t *slot, uintptr_t word,
                             const struct module *module)
{
    struct step *step = find_step(inner, word);
    struct step **bucket = bucket_of(inner, word);

    if (inner && inner->next_slot && inner->next_slot != slot)
        return NULL;
    if (inner)
        inner->next_slot = slot;
    if (step)
        return step;
    step = &steps[step_count++];
    *step = (struct step){.word = word,
                          .module = module,
                          .inner = inner,
                          .same_bucket = *bucket,
                          .checks_module = module && module_can_be_unloaded(module)};
    for (const struct step *other = inner; other; other = other->inner)
        if (other->module == module)
            step->checks_module = false;
    return *bucket = step;
}

/* Finds where the function of the frame `inner` has saved its caller's frame pointer. */
static const uintptr_t *saved_frame_pointer(const struct frame *inner, const struct frame *outer)
{
    for (const uintptr_t *slot = outer->stack_pointer - 2; slot >= inner->stack_pointer; slot--)
        if (*slot == outer->frame_pointer)
            return slot;
    return NULL;
}

static struct step *add_stack(const struct unwinding *unwinding)
{
    struct step *step = add_step(NULL, NULL, (uintptr_t)unwinding->start, NULL);
    const uintptr_t *saved = unwinding->start;

    for (size_t i = 0; step && i < unwinding->count; i++) {
        const struct frame *frame = &unwinding->frames[i];

        /* The function before this frame has used a frame pointer. */
        if (i && saved && frame[-1].frame_pointer == (uintptr_t)(frame->stack_pointer - 2))
            step = add_step(step, saved, *saved, NULL);
        if (step)
            step = add_step(step, frame->stack_pointer - 1, frame->address, frame->module);
        if (i && frame->frame_pointer != frame[-1].frame_pointer)
            saved = saved_frame_pointer(frame - 1, frame);
    }
    if (step)
        step->ends_in_interpreter = unwinding->ends_in_interpreter;
    return step;
}

__attribute__((noinline)) static struct step *unwind(const uintptr_t *start,
                                                     const struct module *interpreter)
{
    /* A coroutine's stack may be small. */
    static struct unwinding unwinding;
    struct step *step;

    unwinding = (struct unwinding){.start = start, .interpreter = interpreter};
    _Unwind_Backtrace(take_frame, &unwinding);
    drop_start_up(&unwinding);
    if (step_count + 2 * (size_t)MAX_FRAMES >= MAX_STEPS)
        forget_all();
    step = add_stack(&unwinding);
    if (step)
        return step;
    forget_all();
    return add_stack(&unwinding);
}

struct step *stack_find(const uintptr_t *frame, const struct module *interpreter)
{
#ifdef __x86_64__
    struct step *step = follow(frame);

    return step ? step : unwind(frame, interpreter);
#else
    /* Other processors keep return addresses elsewhere. */
    (void)frame, (void)interpreter, (void)follow, (void)unwind;
    return NULL;
#endif
}
