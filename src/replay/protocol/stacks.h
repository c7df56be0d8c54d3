/* Where the threads of a worker stood when it crashed or hung. The worker notes only addresses, in
 * its shared page, and a confined process of its own looks up their names afterwards. A kernel may
 * have written over any of it. */
#ifndef CLR_REPLAY_PROTOCOL_STACKS_H
#define CLR_REPLAY_PROTOCOL_STACKS_H

#include "replay/protocol/protocol.h"

#include <signal.h>

/* A thread that gets this signal notes its stack, and then never goes on. */
#define CLR_STACK_SIGNAL (SIGRTMIN + 7)

enum { CLR_MAX_FRAMES = 64, CLR_MAX_STACKS = 256, CLR_MODULE_ROOM = 32 << 10 };

/* Other modules go by the offset of their path in `modules`. */
enum { CLR_IN_GENERATED_CODE = -1, CLR_IN_WORKER = -2 };

struct clr_frame {
    uint64_t address; /* This is the module's own. In all frames but the first, a call ends here. */
    int64_t module;
};

struct clr_stack {
    uint32_t count, is_main;
    struct clr_frame frames[CLR_MAX_FRAMES];
};

struct clr_stacks {
    _Atomic uint32_t has_started; /* The worker has got as far as its own code, and is confined. */
    _Atomic int signal;           /* The one stack is that of this fault. It is 0 for a hang. */
    _Atomic int debugger_signal;  /* gdb has last stopped the worker for this signal. */
    _Atomic uint32_t count;
    uint32_t modules_size;
    char modules[CLR_MODULE_ROOM];
    struct clr_stack stacks[CLR_MAX_STACKS];
};

/* This is at CLR_PROGRESS_FD. Most of it is never touched, and so takes no memory. */
struct clr_worker_page {
    struct clr_progress progress;
    struct clr_stacks stacks;
};

#endif
