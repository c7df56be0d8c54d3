/* Memory for the layer's own bookkeeping. Each function aborts if there is none. */
#ifndef CLR_RECORD_LAYER_STATE_ALLOCATE_H
#define CLR_RECORD_LAYER_STATE_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void *layer_require(void *memory)
{
    if (!memory) {
        fputs("clreplay: the recorder is out of memory\n", stderr);
        abort();
    }
    return memory;
}

static inline void *layer_allocate(size_t size)
{
    return layer_require(calloc(1, size ? size : 1));
}

static inline void *layer_resize(void *memory, size_t size)
{
    return layer_require(realloc(memory, size));
}

static inline char *layer_copy_text(const char *text)
{
    return layer_require(strdup(text));
}

#endif
