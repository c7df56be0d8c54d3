/* Describes a struct field by field, so that one codec serves every record and message. */
#ifndef CLR_TRACE_CODEC_SCHEMA_H
#define CLR_TRACE_CODEC_SCHEMA_H

#include "base/error.h"
#include "base/text_list.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "clreplay needs a 64-bit host");

struct clr_numbers {
    size_t count;
    const uint64_t *items;
};

/* Width, height and depth: in pixels where an image takes part, else in bytes. */
struct clr_extent {
    size_t size[3];
};

/* A corner in a buffer or image. Pitches apply to rectangles in buffers; 0 means tight. */
struct clr_place {
    uint64_t memory;
    size_t origin[3];
    size_t row_pitch;
    size_t slice_pitch;
};

/* An NDRange. A local size of 0 leaves the choice to the driver; unused dimensions hold 0. */
struct clr_range {
    size_t dimensions;
    size_t global[3];
    size_t local[3];
    size_t offset[3];
};

/* The bytes are either at hand, or in the numbered pieces that `runs` gives as (first, count). */
struct clr_payload {
    size_t size;
    const void *bytes;
    struct clr_numbers runs;
};

enum clr_arg_form {
    CLR_ARG_UNSET,
    CLR_ARG_BYTES,      /* `number` bytes */
    CLR_ARG_STEP,       /* the previous 4 or 8 bytes, as an integer, plus `number` */
    CLR_ARG_OBJECT,     /* the buffer, image, pipe, sampler or queue with id `number` */
    CLR_ARG_NO_POINTER, /* (`number`, NULL): local memory or a null buffer, by signature */
    CLR_ARG_UNRECORDED, /* an object that the trace does not hold */
    CLR_ARG_POINTER,    /* `offset` bytes into the allocation with id `number` */
    CLR_ARG_FORMS
};

struct clr_arg {
    uint32_t index;
    enum clr_arg_form form;
    uint64_t number;
    const void *bytes;
    uint64_t offset;
};

struct clr_args {
    size_t count;
    struct clr_arg *items;
};

enum clr_call_value_form { CLR_IS_NUMBER, CLR_IS_LIST, CLR_IS_BYTES };

/* An argument or a result of a call. Its role in functions.h says what it means. */
struct clr_call_value {
    enum clr_call_value_form form;
    uint64_t number; /* the number itself, or a count of the items or bytes */
    union {
        const uint64_t *items;
        const void *bytes;
    };
};

struct clr_call_values {
    size_t count;
    const struct clr_call_value *items;
};

/* What clGetKernelArgInfo says. All is empty or 0 where the driver would not tell. */
#define CLR_FIELDS_param(F) \
    F(text, name) F(text, type) F(uint, address) F(uint, access) F(uint, qualifiers)

struct clr_params {
    size_t count;
    const struct clr_param *items;
};

/* Each field type: its name in the tables, its C type, and its encoding. */
#define CLR_FIELD_TYPES(T) \
    T(uint, uint64_t, UINT) \
    T(sint, int64_t, SINT) \
    T(text, const char *, TEXT) \
    T(texts, struct clr_texts, TEXTS) \
    T(numbers, struct clr_numbers, NUMBERS) \
    T(extent, struct clr_extent, WORDS) \
    T(place, struct clr_place, WORDS) \
    T(range, struct clr_range, WORDS) \
    T(payload, struct clr_payload, PAYLOAD) \
    T(args, struct clr_args, ARGS) \
    T(params, struct clr_params, PARAMS) \
    T(values, struct clr_call_values, VALUES)

enum clr_encoding {
    CLR_AS_UINT,
    CLR_AS_SINT,
    CLR_AS_TEXT,
    CLR_AS_TEXTS,
    CLR_AS_NUMBERS,
    CLR_AS_WORDS, /* a struct of integers, as an array without its trailing zeros */
    CLR_AS_PAYLOAD,
    CLR_AS_ARGS,
    CLR_AS_PARAMS,
    CLR_AS_VALUES,
};

#define CLR_DECLARE_TYPE(name, c_type, encoding) \
    typedef c_type clr_field_##name; \
    enum { CLR_ENCODING_##name = CLR_AS_##encoding };
CLR_FIELD_TYPES(CLR_DECLARE_TYPE)

#define CLR_MEMBER(type, name) clr_field_##type name;

struct clr_param {
    CLR_FIELDS_param(CLR_MEMBER)
};

struct clr_field {
    const char *name;
    enum clr_encoding encoding;
    size_t offset;
    size_t size;
};

struct clr_schema {
    const char *name;
    size_t count;
    const struct clr_field *fields;
};

#define CLR_DESCRIBE(type, name) \
    {#name, (enum clr_encoding)CLR_ENCODING_##type, offsetof(owner, name), \
     sizeof(clr_field_##type)},

/* A block that returns the schema of `c_type`, whose fields the X-macro `FIELDS` lists. */
#define CLR_RETURN_SCHEMA(name, c_type, FIELDS) \
    { \
        typedef c_type owner; \
        static const struct clr_field fields[] = {FIELDS(CLR_DESCRIBE)}; \
        static const struct clr_schema schema = {name, CLR_COUNT(fields), fields}; \
        return &schema; \
    }

const struct clr_schema *clr_param_schema(void);

#endif
