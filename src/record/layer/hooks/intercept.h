/* One hook for many functions. An extension function has another address on each platform, and
 * many share a signature, so each gets a stub that remembers its name and where the call goes.
 *
 * A stub passes on sixteen words, whatever the function takes. That is sound on 64-bit Linux: no
 * OpenCL function takes more, or a float or a struct. A hook may declare only its first ones. */
#ifndef CLR_RECORD_LAYER_HOOKS_INTERCEPT_H
#define CLR_RECORD_LAYER_HOOKS_INTERCEPT_H

#include "record/layer/hooks/hooks.h"
#include "record/layer/state/recorder.h"

typedef void (*any_function)(void);

struct hook {
    const char *name;
    any_function function;
    const void *detail; /* a hook for several signatures finds the call's own here */
};

/* Returns the stub for this name and target, or NULL if there is no target or no free stub. */
any_function intercept(struct hook hook, any_function target);

#define HOOK(call, handler) ((struct hook){.name = #call, .function = (any_function)(handler)})
#define INTERCEPT(table, name, hook) \
    ((table)->name = __extension__(__typeof__(next.name)) \
         intercept(HOOK(name, hook), __extension__(any_function) next.name))

/* These set and find the hook for an extension function. It is NULL if none was set. */
void wrap_extension(struct hook hook);
#define WRAP_EXTENSION(name, hook) wrap_extension(HOOK(name, hook))
const struct hook *extension_hook(const char *name);

/* These tell a hook about the call that it is in. It may change the words before it forwards. */
const struct hook *intercepted(void);
uintptr_t *intercepted_words(void);
any_function intercepted_target(void);
#define NEXT(slot) ((__typeof__(next.slot))intercepted_target())
#define NEXT_LIKE(hook) ((__typeof__(&(hook)))intercepted_target())

/* These make the call, with its own sixteen words or with others. */
void *forward(void);
void *forward_words(uintptr_t *words);

static inline cl_int forward_for_status(void)
{
    return (cl_int)(intptr_t)forward();
}

#endif
