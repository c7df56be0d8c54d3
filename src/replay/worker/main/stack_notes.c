#include "replay/worker/main/stack_notes.h"

#include <execinfo.h>
#include <link.h>
#include <setjmp.h>
#include <unistd.h>

/* The handlers' own frames come first. */
enum { MAX_ADDRESSES = CLR_MAX_FRAMES + 16 };

static _Thread_local sigjmp_buf *way_out;
static void *addresses[MAX_ADDRESSES];

static uintptr_t counter_of(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

/* After a call through a bad pointer, the unwinder must start from the caller. */
static void return_to_caller(ucontext_t *context)
{
#if defined(__x86_64__)
    greg_t *registers = context->uc_mcontext.gregs;

    registers[REG_RIP] = *(const greg_t *)registers[REG_RSP];
    registers[REG_RSP] += (greg_t)sizeof *registers;
#elif defined(__aarch64__)
    context->uc_mcontext.pc = context->uc_mcontext.regs[30];
#else
    (void)context;
#endif
}

static int64_t add_module(struct clr_stacks *stacks, const char *path)
{
    size_t size = strlen(path) + 1;
    size_t end = MIN(stacks->modules_size, CLR_MODULE_ROOM);
    const char *known = memmem(stacks->modules, end, path, size);

    if (known)
        return known - stacks->modules;
    if (size > CLR_MODULE_ROOM - end)
        return CLR_IN_GENERATED_CODE;
    memcpy(stacks->modules + end, path, size);
    stacks->modules_size = (uint32_t)(end + size);
    return (int64_t)end;
}

struct search {
    struct clr_stacks *stacks;
    struct clr_frame frame;
};

static int look_in_module(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *search = context;
    uint64_t address = search->frame.address - module->dlpi_addr;

    (void)size;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || address - segment->p_vaddr >= segment->p_memsz)
            continue;
        search->frame.address = address;
        search->frame.module =
            *module->dlpi_name ? add_module(search->stacks, module->dlpi_name) : CLR_IN_WORKER;
        return 1;
    }
    return 0;
}

static void add_frame(struct clr_stacks *stacks, struct clr_stack *stack, uintptr_t address)
{
    struct search search = {stacks, {.address = address, .module = CLR_IN_GENERATED_CODE}};

    dl_iterate_phdr(look_in_module, &search);
    if (stack->count < CLR_MAX_FRAMES)
        stack->frames[stack->count++] = search.frame;
}

/* The addresses stay in their array even if the unwinder faults halfway. */
static void unwind(ucontext_t *context, bool has_jumped_astray)
{
    sigjmp_buf here;

    memset(addresses, 0, sizeof addresses);
    if (!sigsetjmp(here, true)) {
        way_out = &here;
        if (has_jumped_astray)
            return_to_caller(context);
        backtrace(addresses, MAX_ADDRESSES);
    }
    way_out = NULL;
}

void clr_note_stack(struct clr_stacks *stacks, const siginfo_t *info, ucontext_t *context)
{
    const mcontext_t registers = context->uc_mcontext;
    uintptr_t counter = counter_of(context);
    bool has_jumped_astray =
        info->si_signo == SIGSEGV && info->si_code > 0 && (uintptr_t)info->si_addr == counter;
    struct clr_stack *stack;
    size_t next = 0;

    if (stacks->count >= CLR_MAX_STACKS)
        return;
    stack = &stacks->stacks[stacks->count];
    stack->count = 0;
    stack->is_main = gettid() == getpid();
    add_frame(stacks, stack, counter);
    /* A fault's first frame counts even if the unwinder never returns. */
    if (stacks->signal)
        stacks->count = 1;
    unwind(context, has_jumped_astray);
    counter = counter_of(context);
    context->uc_mcontext = registers;
    while (counter && next < MAX_ADDRESSES && (uintptr_t)addresses[next] != counter)
        next++;
    for (next += !has_jumped_astray; next < MAX_ADDRESSES && addresses[next]; next++)
        add_frame(stacks, stack, (uintptr_t)addresses[next]);
    if (!stacks->signal)
        stacks->count++;
}

void clr_leave_failed_unwinding(void)
{
    if (way_out)
        siglongjmp(*way_out, 1);
}

void clr_prepare_unwinding(void)
{
    void *first;

    backtrace(&first, 1);
}
