#ifndef CLR_BASE_TEXT_LIST_H
#define CLR_BASE_TEXT_LIST_H

#include <stddef.h>

struct clr_texts {
    size_t count;
    const char *const *items;
};

#endif
