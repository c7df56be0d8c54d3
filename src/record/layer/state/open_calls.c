#include "record/layer/state/open_calls.h"

enum { MAX_IMPLIED = 64 };

static _Atomic(struct open_call *) open_call;

static struct {
    const void *kernel;
    uint64_t indices; /* This has a bit for each entry. */
    struct clr_spool_entry *entries[MAX_IMPLIED];
} sets;

void open_call_enter_locked(struct open_call *call)
{
    atomic_store_explicit(&open_call, call, memory_order_release);
}

/* The interrupted thread needs the lock to go on, so its call stays valid here. */
void open_call_interrupt_locked(void)
{
    struct open_call *call = open_call ? atomic_exchange(&open_call, NULL) : NULL;

    if (call)
        clr_spool_set_status(call->entry, CLR_RETURNS_LATER);
}

bool open_call_leave(struct open_call *call)
{
    return atomic_compare_exchange_strong(&open_call, &call, NULL);
}

/* A replay makes the implied calls in the order of their arguments. */
bool sets_admit_locked(const void *kernel, uint32_t index)
{
    return index < MAX_IMPLIED &&
           (!sets.indices || (sets.kernel == kernel && !(sets.indices >> index)));
}

void sets_add_locked(struct clr_spool_entry *entry, const void *kernel, uint32_t index)
{
    sets.kernel = kernel;
    sets.indices |= UINT64_C(1) << index;
    sets.entries[index] = entry;
}

void sets_withdraw_locked(uint32_t index)
{
    sets.indices &= ~(UINT64_C(1) << index);
}

/* One whose call is still under way, in another thread, is left for the next time. */
static void decide(int32_t status)
{
    for (uint64_t rest = sets.indices; rest; rest &= rest - 1) {
        uint32_t index = (uint32_t)__builtin_ctzll(rest);

        if (atomic_load_explicit(&sets.entries[index]->status, memory_order_acquire) !=
            CLR_UNDECIDED)
            continue;
        clr_spool_set_status(sets.entries[index], status);
        sets_withdraw_locked(index);
    }
}

void sets_keep_locked(void)
{
    decide(0);
}

uint64_t sets_imply_locked(const void *kernel)
{
    uint64_t before = sets.indices;

    if (sets.kernel == kernel)
        decide(CLR_IMPLIED);
    return before & ~sets.indices;
}

void open_calls_forget_locked(void)
{
    open_call = NULL;
    sets.indices = 0;
}
