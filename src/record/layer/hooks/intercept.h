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

/* Returns the stub for this name and target, or NULL if there is no target or no free stub. */
any_function intercept(const char *name, any_function target, any_function hook);

#define INTERCEPT(table, name, hook) \
    ((table)->name = __extension__(__typeof__(next.name)) \
         intercept(#name, __extension__(any_function) next.name, (any_function)(hook)))

/* Sets and finds the hook for an extension function. It is NULL if none was set. */
void wrap_extension(const char *name, any_function hook);
any_function extension_hook(const char *name);
#define WRAP_EXTENSION(name, hook) wrap_extension(#name, (any_function)(hook))

/* These tell a hook about the call that it is in. */
const char *intercepted_name(void);
const uintptr_t *intercepted_words(void);
any_function intercepted_target(void);
#define NEXT(slot) ((__typeof__(next.slot))intercepted_target())
#define NEXT_LIKE(hook) ((__typeof__(&(hook)))intercepted_target())

/* Makes the call with the program's own arguments. */
void *forward(void);

static inline cl_int forward_for_status(void)
{
    return (cl_int)(intptr_t)forward();
}

#endif
