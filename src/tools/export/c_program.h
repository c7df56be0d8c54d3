/* A C program that is being written from ops: its variables, its statements and its files. */
#ifndef CLR_TOOLS_EXPORT_C_PROGRAM_H
#define CLR_TOOLS_EXPORT_C_PROGRAM_H

#include "graph/op.h"
#include "tools/derive/device_results.h"
#include "trace/reader.h"
#include "verify/comparator.h"

struct clr_c_program {
    const char *folder;
    struct clr_reader *reader;
    struct clr_tolerances tolerances;
    struct clr_probe_cache *probes;          /* It is NULL without a device. */
    const struct clr_device_results *replay; /* It may have the bytes behind a digest. */
    GHashTable *reads;     /* This has each output's number among the replay's results. */
    GHashTable *untouched; /* These outputs read memory that no command has had before. */
    GHashTable *hints;     /* This has the first argument that takes each memory, by its id. */
    GHashTable *names;     /* This has each object's variable, and keeps the object alive. */
    GHashTable *files;     /* This has each file's name, by a digest of its bytes. */
    struct clr_object_table *arguments; /* This has the values that each kernel holds so far. */
    GString *variables, *code;
    GString *finishes;  /* These statements wait for each queue so far. */
    GString *unchecked; /* This has a line of the report for each output that is not checked. */
    unsigned serial, uploads;
    bool has_filled; /* Some memory is used before it is written. */
    bool has_device_queue;
    struct clr_error failure; /* After a first failure no more files are written. */
};

void clr_c_program_init(struct clr_c_program *out);
void clr_c_program_clear(struct clr_c_program *out);

void clr_emit(struct clr_c_program *out, const char *format, ...) CLR_PRINTF(2);

/* Declares a variable for the object. The stem may be any text. */
const char *clr_emit_variable(struct clr_c_program *out, void *object, const char *type,
                              const char *stem);
/* Returns NULL if the object has no variable. */
const char *clr_variable_of(const struct clr_c_program *out, const void *object);

/* Both write a file into the folder. The second writes none if an earlier one has these bytes, and
 * returns the name to use. */
void clr_c_program_write(struct clr_c_program *out, const char *name, const void *bytes,
                         size_t size);
const char *clr_emit_file(struct clr_c_program *out, const char *name, const void *bytes,
                          size_t size);

/* These return the text as a C string, and as a word that is safe in a name or a comment. */
char *clr_c_string(const char *text);
char *clr_c_word(const char *text);

/* Each returns the variable's name, after the statements that make the object if it is new. */
const char *clr_emit_queue(struct clr_c_program *out, struct clr_queue *queue);
const char *clr_emit_memory(struct clr_c_program *out, struct clr_memory *memory,
                            const char *contents);
const char *clr_emit_sampler(struct clr_c_program *out, struct clr_sampler *sampler);
const char *clr_emit_program(struct clr_c_program *out, struct clr_program *program);
const char *clr_emit_kernel(struct clr_c_program *out, struct clr_kernel *kernel);

/* Call the first before a read's memory is made, and the second for its result. */
void clr_c_program_note_read(struct clr_c_program *out, const struct clr_transfer *read);
void clr_emit_check(struct clr_c_program *out, const struct clr_transfer *result);

/* This is the `take` of a sink whose context is the program. */
int clr_emit_op(void *context, const struct clr_op *op, struct clr_error *err);

#endif
