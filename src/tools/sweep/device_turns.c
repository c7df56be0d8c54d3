#include "tools/sweep/device_turns.h"

void clr_turn_begin(struct clr_device_turns *turns, bool is_alone)
{
    g_mutex_lock(&turns->lock);
    if (is_alone)
        turns->claims++;
    while (is_alone ? turns->users : turns->claims)
        g_cond_wait(&turns->changed, &turns->lock);
    turns->users++;
    g_mutex_unlock(&turns->lock);
}

void clr_turn_end(struct clr_device_turns *turns, bool is_alone)
{
    g_mutex_lock(&turns->lock);
    turns->users--;
    if (is_alone)
        turns->claims--;
    g_cond_broadcast(&turns->changed);
    g_mutex_unlock(&turns->lock);
}
