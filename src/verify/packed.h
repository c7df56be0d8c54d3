/* Arrays that one replay keeps for the next. They are mostly runs of one value. */
#ifndef CLR_VERIFY_PACKED_H
#define CLR_VERIFY_PACKED_H

#include <glib.h>
#include <stdbool.h>

GBytes *clr_pack_array(const void *array, size_t size);

/* Returns false unless the packed array held just `size` bytes. */
bool clr_unpack_array(GBytes *packed, void *array, size_t size);

#endif
