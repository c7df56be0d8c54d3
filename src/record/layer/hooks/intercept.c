#include "record/layer/hooks/intercept.h"

/* clang-format off */
#define WORDS(W) \
    W(0), W(1), W(2), W(3), W(4), W(5), W(6), W(7), W(8), W(9), W(10), W(11), W(12), W(13), W(14), W(15)
#define SIXTEEN(S, high) \
    S(high##0) S(high##1) S(high##2) S(high##3) S(high##4) S(high##5) S(high##6) S(high##7) \
    S(high##8) S(high##9) S(high##a) S(high##b) S(high##c) S(high##d) S(high##e) S(high##f)
#define SIXTEEN_SQUARED(S, high) \
    SIXTEEN(S, high##0) SIXTEEN(S, high##1) SIXTEEN(S, high##2) SIXTEEN(S, high##3) \
    SIXTEEN(S, high##4) SIXTEEN(S, high##5) SIXTEEN(S, high##6) SIXTEEN(S, high##7) \
    SIXTEEN(S, high##8) SIXTEEN(S, high##9) SIXTEEN(S, high##a) SIXTEEN(S, high##b) \
    SIXTEEN(S, high##c) SIXTEEN(S, high##d) SIXTEEN(S, high##e) SIXTEEN(S, high##f)
#define STUBS(S) SIXTEEN_SQUARED(S, 0x0) SIXTEEN_SQUARED(S, 0x1)
/* clang-format on */
#define PARAMETER(index) uintptr_t word##index
#define ARGUMENT(index) word##index
#define ELEMENT(index) words[index]

typedef void *(*word_function)(WORDS(PARAMETER));

struct route {
    struct hook hook;
    any_function target;
};

static _Thread_local struct call {
    const struct route *route;
    uintptr_t *words;
} current;

static void *enter(size_t index, uintptr_t *words);

#define DEFINE_STUB(index) \
    static void *stub_##index(WORDS(PARAMETER)) \
    { \
        return enter(index, (uintptr_t[]){WORDS(ARGUMENT)}); \
    }
STUBS(DEFINE_STUB)

#define LIST_STUB(index) stub_##index,
static const word_function stubs[] = {STUBS(LIST_STUB)};
static struct route routes[CLR_COUNT(stubs)]; /* the recorder's lock is held to add one */

__attribute__((noinline)) static void *enter(size_t index, uintptr_t *words)
{
    struct call outer = current;
    void *result;

    current = (struct call){&routes[index], words};
    result = ((word_function)routes[index].hook.function)(WORDS(ELEMENT));
    current = outer;
    return result;
}

any_function intercept(struct hook hook, any_function target)
{
    size_t index = 0;

    if (!target)
        return NULL;
    recorder_lock();
    while (index < CLR_COUNT(routes) && routes[index].target &&
           (routes[index].target != target || routes[index].hook.function != hook.function ||
            strcmp(routes[index].hook.name, hook.name) != 0))
        index++;
    if (index < CLR_COUNT(routes) && !routes[index].target) {
        hook.name = layer_copy_text(hook.name);
        routes[index] = (struct route){.hook = hook, .target = target};
    }
    recorder_unlock();
    return index < CLR_COUNT(routes) ? (any_function)stubs[index] : NULL;
}

static struct hook wrapped[64];
static size_t wrapped_count;

void wrap_extension(struct hook hook)
{
    if (wrapped_count == CLR_COUNT(wrapped))
        abort();
    wrapped[wrapped_count++] = hook;
}

const struct hook *extension_hook(const char *name)
{
    for (size_t i = 0; i < wrapped_count; i++)
        if (strcmp(name, wrapped[i].name) == 0)
            return &wrapped[i];
    return NULL;
}

const struct hook *intercepted(void)
{
    return &current.route->hook;
}

uintptr_t *intercepted_words(void)
{
    return current.words;
}

any_function intercepted_target(void)
{
    return current.route->target;
}

void *forward_words(uintptr_t *words)
{
    return ((word_function)current.route->target)(WORDS(ELEMENT));
}

void *forward(void)
{
    return forward_words(current.words);
}
