#include "replay/worker/main/signal_stacks.h"

#include <clreplay/base.h>

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

/* A driver's handler runs there too. Only the pages that are used take memory. */
enum { STACK_SIZE = 256 << 10 };

static pthread_key_t key;
static pthread_once_t has_key = PTHREAD_ONCE_INIT;

static void take_stack_back(void *stack)
{
    stack_t present;

    if (sigaltstack(NULL, &present) == 0 &&
        (present.ss_sp != stack || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0))
        munmap(stack, STACK_SIZE);
}

static void make_key(void)
{
    pthread_key_create(&key, take_stack_back);
}

void clr_give_signal_stack(void)
{
    stack_t stack;

    if (sigaltstack(NULL, &stack) < 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_sp = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0),
                      .ss_size = STACK_SIZE};
    if (stack.ss_sp == MAP_FAILED)
        return;
    pthread_once(&has_key, make_key);
    pthread_setspecific(key, stack.ss_sp);
    sigaltstack(&stack, NULL);
}

struct start {
    void *(*run)(void *);
    void *context;
};

static void *start_thread(void *given)
{
    struct start start = *(struct start *)given;

    free(given);
    clr_give_signal_stack();
    return start.run(start.context);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
CLR_API int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*run)(void *), void *context)
{
    static _Atomic(__typeof__(pthread_create) *) real;
    struct start *start = malloc(sizeof *start);
    int error;

    if (!start)
        return EAGAIN;
    if (!real)
        real = __extension__(__typeof__(pthread_create) *) dlsym(RTLD_NEXT, "pthread_create");
    *start = (struct start){run, context};
    error = real(thread, attributes, start_thread, start);
    if (error)
        free(start);
    return error;
}
