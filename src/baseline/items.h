/* The items of a stored baseline. Files on users' disks depend on this table, which docs/format.md
 * explains: any other change than a new field at the end of a row needs a new version. */
#ifndef CLR_BASELINE_ITEMS_H
#define CLR_BASELINE_ITEMS_H

#include "patch/file_kinds.h"
#include "trace/codec/schema.h"

#define CLR_BASELINE_ENDING ".clbase"

enum {
    CLR_BASELINE_VERSION = 1,
    CLR_MAX_STORED_BLOCK = 1 << 20,  /* A block of entries unpacks to no more bytes. */
    CLR_MAX_STORED_VALUES = 1 << 30, /* Nor do the values of one entry. */
    CLR_MAX_STORED_ENTRIES = 1 << 25,
};

/* clang-format off */
#define CLR_STORED_KINDS(K) \
    K(ORIGIN, origin) K(RUN, run) K(DEVIATION, deviation) K(VARYING, varying) K(BLOCK, block) \
    K(VALUES, values) K(VARIANT, variant)

#define CLR_STORED_FIELDS_origin(F) \
    F(uint, trace) F(uint, numbering) /* See tools/compare/trace_identity.h. */ \
    F(text, platform) F(text, device) F(text, driver) F(text, limits) F(uint, launches)
/* This is one replay at full speed. */
#define CLR_STORED_FIELDS_run(F) \
    F(uint, has_calls) F(uint, outputs) F(uint, digest) F(text, reason) \
    F(uint, printed_size) F(payload, printed)
/* This is a call that has not done what the recording says. */
#define CLR_STORED_FIELDS_deviation(F) \
    F(uint, record) F(uint, launch) F(text, kernel) F(text, call) F(text, subject) \
    F(text, aspect) F(text, value) F(text, recorded) F(uint, is_own_affair)
/* This argument, or kind of command, has varied between runs. */
#define CLR_STORED_FIELDS_varying(F) \
    F(uint, program) F(text, kernel) F(text, argument) F(text, command)
#define CLR_STORED_FIELDS_block(F) \
    F(uint, size) F(payload, entries)
/* These bytes take the place of earlier ones, or with `is_delta` are their XOR with those. */
#define CLR_STORED_FIELDS_values(F) \
    F(uint, entry) F(uint, offset) F(uint, size) F(uint, is_delta) F(payload, data)
/* These make the values of another run from those of the entry. */
#define CLR_STORED_FIELDS_variant CLR_STORED_FIELDS_values

/* An entry describes one memory after a command that has changed it, or one output. */
#define CLR_STORED_FIELDS_entry(F) \
    F(uint, step) /* In a block, it counts from the previous entry's. */ \
    F(uint, memory) F(uint, output) /* The memory's id is 0 for an output. */ \
    F(uint, size) F(uint, digest) \
    F(uint, plain_digest) /* See evidence.h. In a block, it is the XOR with `digest`. */ \
    F(uint, sample_size) F(payload, samples)
/* clang-format on */

#define CLR_STORED_ENUM(KIND, name) CLR_STORED_##KIND,
enum clr_stored_kind { CLR_STORED_KINDS(CLR_STORED_ENUM) CLR_STORED_KIND_COUNT };

#define CLR_STORED_STRUCT(name) \
    struct clr_stored_##name { \
        CLR_STORED_FIELDS_##name(CLR_MEMBER) \
    }
CLR_STORED_STRUCT(origin);
CLR_STORED_STRUCT(run);
CLR_STORED_STRUCT(deviation);
CLR_STORED_STRUCT(varying);
CLR_STORED_STRUCT(block);
CLR_STORED_STRUCT(values);
CLR_STORED_STRUCT(entry);

/* Each kind has the struct of its name, but a variant has that of values. */
const struct clr_schema *clr_stored_schema(enum clr_stored_kind kind, size_t *struct_size);
const struct clr_schema *clr_stored_entry_schema(void);

#endif
