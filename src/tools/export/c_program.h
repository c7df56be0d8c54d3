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
    struct clr_probe_cache *probes;          /* may be NULL */
    const struct clr_device_results *replay; /* NULL, or what may have the bytes behind a digest */
    GHashTable *reads;                       /* from an output to its number in that */
    GHashTable *untouched; /* a set of the outputs of memory that no command has had before */
    GHashTable *hints;     /* from a memory's id to the first argument that takes it */
    GString *variables, *code;
    GString *checks;                    /* a line for each output, for the report */
    struct clr_object_table *arguments; /* It has the values that each kernel holds so far. */
    GHashTable *names;                  /* by object, which it keeps alive */
    GHashTable *files;                  /* their names, by a digest */
    unsigned serial, uploads;
    bool has_filled;          /* some memory is used before it is written */
    struct clr_error failure; /* the first */
};

void clr_c_program_init(struct clr_c_program *out);
void clr_c_program_clear(struct clr_c_program *out);

void clr_emit(struct clr_c_program *out, const char *format, ...) CLR_PRINTF(2);

/* Declares a variable for the object. The stem may be any text. */
const char *clr_emit_variable(struct clr_c_program *out, void *object, const char *type,
                              const char *stem);
/* NULL if it has none. */
const char *clr_variable_of(const struct clr_c_program *out, const void *object);

/* Writes a file, unless an earlier one has these bytes, and returns its name in the folder. */
const char *clr_emit_file(struct clr_c_program *out, const char *name, const void *bytes,
                          size_t size);

/* As a C string, and as a word that is safe in a name or a comment. */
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

/* Waits for all queues. */
void clr_emit_ending(struct clr_c_program *out);

/* A sink. */
int clr_emit_op(void *context, const struct clr_op *op, struct clr_error *err);

#endif
