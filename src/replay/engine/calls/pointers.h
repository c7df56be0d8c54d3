/* The driver puts SVM and USM allocations at other addresses than they had. So each aligned word
 * that points into one is translated on its way to the device, and back on its way out. */
#ifndef CLR_REPLAY_ENGINE_CALLS_POINTERS_H
#define CLR_REPLAY_ENGINE_CALLS_POINTERS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct clr_pointers {
    GArray *forward, *back; /* Each has the allocations in the order of one of their addresses. */
    bool has_seen_odd;      /* Some bytes held a pointer in a form that is not translated. */
};

void clr_pointers_init(struct clr_pointers *pointers);

/* A new allocation takes the place of those that it overlaps, which must have been freed. */
void clr_pointers_add(struct clr_pointers *pointers, uint64_t recorded, const void *now,
                      size_t size);
void clr_pointers_remove(struct clr_pointers *pointers, uint64_t recorded, const void *now);

/* `phase` is how far the bytes start past a multiple of 8, in the memory that they are part of. */
void clr_pointers_translate(struct clr_pointers *pointers, void *bytes, size_t size, size_t phase);
void clr_pointers_translate_back(const struct clr_pointers *pointers, void *bytes, size_t size);

static inline bool clr_has_pointers(const struct clr_pointers *pointers)
{
    return pointers->forward->len;
}

#endif
