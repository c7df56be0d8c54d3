/* Sorts bytes by their place in a word of four. The high bytes of numbers are often alike, and
 * then compress better side by side. Bytes after the last whole word stay where they are. */
#ifndef CLR_TRACE_SHUFFLE_H
#define CLR_TRACE_SHUFFLE_H

#include <stddef.h>
#include <stdint.h>

void clr_shuffle(uint8_t *restrict to, const uint8_t *restrict from, size_t size);
void clr_unshuffle(uint8_t *restrict to, const uint8_t *restrict from, size_t size);

#endif
