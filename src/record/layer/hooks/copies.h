/* Copies and fills: the transfers that stay on the device. */
#ifndef CLR_RECORD_LAYER_HOOKS_COPIES_H
#define CLR_RECORD_LAYER_HOOKS_COPIES_H

#include "record/layer/hooks/enqueue.h"

enum { MAX_PATTERN = 128 };

/* Between an image and a buffer, the buffer's area has a size of 0. */
struct clr_record copy_record(struct area from, struct area to);
void begin_copy(struct enqueue *call, struct area from, struct area to);
void begin_fill(struct enqueue *call, struct area to, const void *pattern, size_t size);
/* Returns the size of the colour that fills this image. */
size_t color_size(cl_mem image);

#endif
