/* A thread whose stack has overflowed needs another to run a handler on. Each thread that starts in
 * the worker gets one, through the worker's own pthread_create. */
#ifndef CLR_REPLAY_WORKER_MAIN_SIGNAL_STACKS_H
#define CLR_REPLAY_WORKER_MAIN_SIGNAL_STACKS_H

/* Gives the calling thread one until it ends, unless it has one. The main thread calls it first. */
void clr_give_signal_stack(void);

#endif
