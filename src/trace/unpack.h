/* Unpacks msgpack into structs, safely on any bytes. Results point into the bytes and the zone. */
#ifndef CLR_TRACE_UNPACK_H
#define CLR_TRACE_UNPACK_H

#include "trace/codec/records.h"

#include <msgpack.h>

/* The first bytes of a value, which say what follows. */
struct clr_head {
    msgpack_object_type type; /* NIL stands for all that traces never use */
    size_t length;            /* the size of the head itself */
    uint64_t number;          /* a positive integer, or a count of bytes, items or pairs */
};

/* Returns false if the head does not fit in `size` bytes. */
bool clr_unpack_head(const void *bytes, size_t size, struct clr_head *head);

/* Counts the first value and those inside it. Returns 0 if the bytes end before they do. */
size_t clr_count_values(const uint8_t *bytes, size_t size);

/* Unpacks the value at *offset and moves past it. Lengths are checked first: five bytes can make
 * msgpack-c reserve gigabytes. */
bool clr_unpack_value(const void *bytes, size_t size, size_t *offset, msgpack_zone *zone,
                      msgpack_object *value);

/* Fills `owner`, which must be zeroed, from the front of `items` and takes them off.
 * Fields past the last item stay empty, which is how older traces lack newer fields. */
bool clr_unpack_fields(msgpack_object_array *items, const struct clr_schema *schema, void *owner,
                       msgpack_zone *zone);
bool clr_unpack_field(const msgpack_object *item, const struct clr_field *field, void *owner,
                      msgpack_zone *zone);
bool clr_unpack_record(const msgpack_object *value, struct clr_record *record, msgpack_zone *zone);
/* This takes a record of an unknown kind as an `unrecorded` one, and leaves out unknown fields. */
bool clr_unpack_later_record(const msgpack_object *value, struct clr_record *record,
                             msgpack_zone *zone);

#endif
