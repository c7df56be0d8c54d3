/* A C program that is being written: its variables, its statements and its files. */
#ifndef CLR_TOOLS_EXPORT_C_PROGRAM_H
#define CLR_TOOLS_EXPORT_C_PROGRAM_H

#include "graph/op.h"
#include "patch/patches.h"
#include "tools/export/expected_values.h"
#include "trace/reader.h"
#include "verify/comparator.h"

struct clr_c_program {
    const char *folder;
    const char *name; /* It is "main", or "baseline" for a second program in the folder. */
    struct clr_patches *patches; /* It is NULL unless a portable program has any. */
    struct clr_texts variables_to_set;
    bool avoids_caches;   /* One of the sides has variables. */
    bool is_other_driver; /* Other patches or variables have given the expected values. */
    GHashTable *files;    /* This has the name of each file of the folder, by a digest of it. */
    struct clr_reader *reader;
    const struct clr_tolerances *tolerances;
    struct clr_probe_cache *probes; /* It is NULL without a device. */
    const struct clr_expected_values *expected;
    bool is_observer;    /* See observations.h. */
    GPtrArray *launched; /* This has each launch's struct clr_kernel, or NULL, by its number. */
    GHashTable *hints;   /* This has the first argument that takes each memory, by its id. */

    GHashTable *untouched; /* The outputs with these numbers read memory that nothing has had. */
    GHashTable *names;     /* This has each object's variable, and keeps the object alive. */
    struct clr_object_table *arguments; /* This has the values that each kernel holds so far. */
    GString *variables, *code;
    GString *finishes;  /* These statements wait for each queue so far. */
    GString *unchecked; /* This has a line of the report for each output that is not checked. */
    unsigned serial, uploads, doubts;
    bool has_filled; /* Some memory is used before it is written. */
    bool has_device_queue;
    struct clr_error failure; /* After a first failure no more files are written. */
};

/* It leaves the members up to `hints` to the caller, who owns them. */
void clr_c_program_init(struct clr_c_program *out);
void clr_c_program_clear(struct clr_c_program *out);

void clr_emit(struct clr_c_program *out, const char *format, ...) CLR_PRINTF(2);

/* Both declare a variable, whose stem may be any text. The first returns its name to free, and the
 * second keeps that for the object. */
char *clr_emit_declaration(struct clr_c_program *out, const char *type, const char *stem);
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

/* `got` is the expression for the output's bytes. `seen` is NULL, or what an observer got. */
void clr_emit_check(struct clr_c_program *out, const struct clr_transfer *result, const char *got,
                    GBytes *seen);
/* This is for a value that a replay on the recorded driver contradicts. */
void clr_emit_doubt(struct clr_c_program *out, const char *name);

/* A function that is being appended to a text, in parts if it is long. */
struct clr_c_function {
    GString *text, *body;
    const char *name;
    unsigned parts;
};

struct clr_c_function clr_c_function_begin(GString *text, const char *name);
void clr_c_function_add(struct clr_c_function *function, const char *statements);
void clr_c_function_end(struct clr_c_function *function);

/* What main.c has, beside its variables. */
struct clr_c_parts {
    GPtrArray *headers; /* These are the names of those in exported/ that it includes. */
    GString *functions; /* The last of these is `run`. */
    GString *set_up;    /* These statements come before that. */
};

/* Writes a program that does the trace's work by portable calls. */
int clr_emit_ops(struct clr_c_program *out, struct clr_c_parts *parts, struct clr_error *err);

/* This is the `take` of a sink whose context is the program. */
int clr_emit_op(void *context, const struct clr_op *op, struct clr_error *err);

#endif
