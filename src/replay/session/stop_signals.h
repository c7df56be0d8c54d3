/* Catches SIGINT, SIGTERM and SIGHUP while any session asks for that, and then puts the process's
 * own handlers back. A signal that the process ignores, as under nohup, stays ignored. */
#ifndef CLR_REPLAY_SESSION_STOP_SIGNALS_H
#define CLR_REPLAY_SESSION_STOP_SIGNALS_H

void clr_catch_stop_signals(void);
void clr_release_stop_signals(void);

/* Returns the signal that has come since they were first caught, or 0. */
int clr_caught_stop_signal(void);

#endif
