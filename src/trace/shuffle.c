#include "trace/shuffle.h"

#include <string.h>

enum { WORD = 4 };

void clr_shuffle(uint8_t *restrict to, const uint8_t *restrict from, size_t size)
{
    size_t words = size / WORD;

    for (size_t i = 0; i < words; i++)
        for (size_t place = 0; place < WORD; place++)
            to[place * words + i] = from[i * WORD + place];
    memcpy(to + words * WORD, from + words * WORD, size % WORD);
}

void clr_unshuffle(uint8_t *restrict to, const uint8_t *restrict from, size_t size)
{
    size_t words = size / WORD;

    for (size_t i = 0; i < words; i++)
        for (size_t place = 0; place < WORD; place++)
            to[i * WORD + place] = from[place * words + i];
    memcpy(to + words * WORD, from + words * WORD, size % WORD);
}
