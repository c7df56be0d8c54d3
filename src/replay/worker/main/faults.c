#include "replay/worker/main/faults.h"

#include "replay/worker/main/signal_stacks.h"
#include "replay/worker/main/stack_notes.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* The unwinder may wait for a lock that the faulting code holds, such as that of the heap. */
enum { UNWINDING_SECONDS = 3, PAUSE_NANOSECONDS = 200000 };

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

static struct clr_stacks *notes; /* It is NULL until faults are caught. */
static pid_t owner;              /* A child that a driver has forked shares the page. */
/* These are the actions that the driver takes to be installed. */
static struct sigaction wanted[NSIG];
/* A thread that is about to end the process keeps it, so that the first fault is the one shown. */
static atomic_flag is_noting = ATOMIC_FLAG_INIT;
static _Thread_local bool holds_turn;
/* While a driver's handler runs, this is the context of its fault, which lies on the stack. */
static _Thread_local uintptr_t handled_context;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    static _Atomic(__typeof__(sigaction) *) real;

    if (!real)
        real = __extension__(__typeof__(sigaction) *) dlsym(RTLD_NEXT, "sigaction");
    return real(number, action, old);
}

static bool is_caught(int number)
{
    for (size_t i = 0; notes && i < CLR_COUNT(fault_signals); i++)
        if (fault_signals[i] == number)
            return getpid() == owner;
    return false;
}

static void unblock(int number)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, number);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void die_of(int number)
{
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    unblock(number);
    raise(number);
}

static void give_up_unwinding(int alarm_signal)
{
    (void)alarm_signal;
    die_of(notes->signal);
}

static void take_turn(void)
{
    while (!holds_turn && atomic_flag_test_and_set(&is_noting))
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    holds_turn = true;
}

static void end_turn(void)
{
    holds_turn = false;
    atomic_flag_clear(&is_noting);
}

static void forget_fault(void)
{
    notes->count = 0;
    notes->signal = 0;
}

static void note_fault(const siginfo_t *info, void *context)
{
    struct sigaction other;
    unsigned other_seconds;

    take_turn();
    /* LLVM's handler raises the signal again, and the first place is the one that tells. */
    if (notes->signal && (uintptr_t)context < handled_context)
        return;
    notes->count = 0;
    notes->signal = info->si_signo;
    real_sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up_unwinding}, &other);
    unblock(SIGALRM);
    other_seconds = alarm(UNWINDING_SECONDS);
    clr_note_stack(notes, info, context);
    alarm(other_seconds);
    real_sigaction(SIGALRM, &other, NULL);
}

static void call_handler(const struct sigaction *action, siginfo_t *info, void *context)
{
    sigset_t blocked = action->sa_mask;

    if ((unsigned)action->sa_flags & SA_RESETHAND)
        wanted[info->si_signo] = (struct sigaction){.sa_handler = SIG_DFL};
    if (!(action->sa_flags & SA_NODEFER))
        sigaddset(&blocked, info->si_signo);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(info->si_signo, info, context);
    else
        action->sa_handler(info->si_signo);
}

/* The stack is noted before a driver's handler runs, since that may exit, and abort() ends the
 * process as soon as it returns. But PoCL steps over each division by zero, which must stay quick.
 */
static void on_fault(int number, siginfo_t *info, void *context)
{
    const struct sigaction action = wanted[number];
    bool is_ignored = action.sa_handler == SIG_IGN;
    bool is_fatal = action.sa_handler == SIG_DFL || (is_ignored && info->si_code > 0);
    bool is_noted = getpid() == owner && (is_fatal || number != SIGFPE);
    int error = errno;

    clr_leave_failed_unwinding();
    if (is_noted)
        note_fault(info, context);
    if (is_fatal) {
        die_of(number);
        return;
    }
    if (is_noted)
        end_turn();
    handled_context = (uintptr_t)context;
    if (!is_ignored)
        call_handler(&action, info, context);
    handled_context = 0;
    if (is_noted && number != SIGABRT) {
        take_turn();
        if (notes->signal == number)
            forget_fault();
        end_turn();
    }
    errno = error;
}

static void on_question(int number, siginfo_t *info, void *context)
{
    (void)number;
    /* This thread is noting a fault. */
    if (holds_turn)
        return;
    take_turn();
    if (notes->signal)
        forget_fault();
    clr_note_stack(notes, info, context);
    end_turn();
    for (;;)
        pause();
}

void clr_catch_faults(struct clr_stacks *stacks)
{
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};

    owner = getpid();
    notes = stacks;
    clr_give_signal_stack();
    for (size_t i = 0; i < CLR_COUNT(fault_signals); i++)
        real_sigaction(fault_signals[i], &action, &wanted[fault_signals[i]]);
    action.sa_sigaction = on_question;
    real_sigaction(CLR_STACK_SIGNAL, &action, NULL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
CLR_API int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction before;

    if (!is_caught(number))
        return real_sigaction(number, action, old);
    before = wanted[number];
    if (action)
        wanted[number] = *action;
    if (old)
        *old = before;
    return 0;
}

CLR_API sighandler_t signal(int number, sighandler_t handler)
{
    struct sigaction old;

    return sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
                     &old) < 0
               ? SIG_ERR
               : old.sa_handler;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
