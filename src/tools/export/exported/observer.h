/* Makes main.c write what it gets to its log, for tools/export/observations.c. */
#ifndef CLR_EXPORTED_OBSERVER_H
#define CLR_EXPORTED_OBSERVER_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#include <stdint.h>
#include <stdio.h>

enum { NOTED_STATUS, NOTED_ANSWER, NOTED_LENGTH, NOTED_OUTPUT, NOTED_PRINTED };

static inline int note(int line, int what, const void *bytes, size_t size)
{
    uint64_t head[] = {(uint64_t)line, (uint64_t)what, size};

    flockfile(stderr);
    fputs("\nclreplay notes ", stderr);
    fwrite(head, 1, sizeof head, stderr);
    fwrite(bytes, 1, size, stderr);
    funlockfile(stderr);
    return 1;
}

#define WAS_NOTED(what, bytes, size) note(call.line, NOTED_##what, bytes, size)

#endif
