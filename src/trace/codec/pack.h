/* Packs structs as msgpack. It uses only msgpack-c's headers, so the layer needs no library. */
#ifndef CLR_TRACE_CODEC_PACK_H
#define CLR_TRACE_CODEC_PACK_H

#include "trace/codec/records.h"

#include <msgpack.h>

/* A packer with this as its data, and the function below as its callback, is the quickest. */
struct clr_pack_buffer {
    msgpack_sbuffer bytes;
    bool has_failed; /* There was no memory for some of them. */
};

int clr_pack_to_buffer(void *buffer, const char *bytes, size_t size);

/* Packs the fields one after another, with no array header. */
void clr_pack_fields(msgpack_packer *packer, const struct clr_schema *schema, const void *owner);
void clr_pack_record(msgpack_packer *packer, const struct clr_record *record);
void clr_pack_text(msgpack_packer *packer, const char *text);
void clr_pack_bytes(msgpack_packer *packer, const void *bytes, size_t size);

#endif
