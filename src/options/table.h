/* The table of commands and their options. One row gives all that clreplay knows about an option:
 * its flag and help, its member in a public options struct, how its text is read, what it does with
 * files, and whether a sweep's label has it. Each member that has a row can travel to a worker. */
#ifndef CLR_OPTIONS_TABLE_H
#define CLR_OPTIONS_TABLE_H

#include "base/error.h"
#include "base/scratch.h"
#include "base/texts.h"

#include <clreplay/clreplay.h>

enum clr_member_type {
    CLR_NO_MEMBER, /* the command line asks for the option's text */
    CLR_MEMBER_FLAG,
    CLR_MEMBER_TEXT,
    CLR_MEMBER_LIST,
    CLR_MEMBER_SECONDS,
    CLR_MEMBER_INTEGER, /* an enum too, if the option's argument lists its choices */
};

struct clr_option_member {
    enum clr_member_type type;
    bool is_shared; /* it is in struct clr_replay_options, and not in the command's own */
    size_t offset, size;
};

/* clang-format off */
#define CLR_MEMBER_OF(options, name, shared) \
    .member = {.type = _Generic(((options *)0)->name, \
                                bool: CLR_MEMBER_FLAG, \
                                const char *: CLR_MEMBER_TEXT, \
                                const char *const *: CLR_MEMBER_LIST, \
                                double: CLR_MEMBER_SECONDS, \
                                default: CLR_MEMBER_INTEGER), \
               .is_shared = (shared), \
               .offset = offsetof(options, name), \
               .size = sizeof(((options *)0)->name)}
/* clang-format on */
#define CLR_OWN(command, name) CLR_MEMBER_OF(struct clr_##command##_options, name, false)
#define CLR_SHARED(name) CLR_MEMBER_OF(struct clr_replay_options, name, true)

/* What an option or operand does with files. api/option_files.c acts on it. */
enum clr_file_role {
    CLR_NO_FILE,
    CLR_READS_FILE,
    CLR_READS_PATCH,
    CLR_READS_VARY,
    CLR_READS_POINTS,
    CLR_READS_RESULTS,
    CLR_READS_DRIVER,
    CLR_READS_SHELL_COMMAND,
    CLR_WRITES_TRACE,
    CLR_WRITES_PAGE,
    CLR_WRITES_JUNIT,
    CLR_WRITES_BOUNDS,
    CLR_WRITES_TIMELINE,
    CLR_WRITES_SAVE,
    CLR_WRITES_SAVE_FOR_EACH_POINT,
    CLR_WRITES_RESULTS,
    CLR_WRITES_RESUMABLE_RESULTS,
    CLR_WRITES_WINNERS,
    CLR_WRITES_BASELINES,
    CLR_WRITES_FOLDER,
};

struct clr_option_row {
    struct clr_option about;
    struct clr_option_member member;
    /* Reads the text in place of the rule for the member's type. */
    int (*parse)(struct clr_arguments *arguments, const struct clr_option_row *row,
                 const char *text, struct clr_error *err);
    uint64_t least, most; /* the range of an integer */
    bool zero_is_none;    /* 0 is stored as -1, since a member of 0 asks for the default */
    bool once;            /* a second value is an error, as a user may expect both to count */
    bool required;
    bool in_label; /* a sweep is resumed or merged only with the same value */
    enum clr_file_role file;
};

enum { CLR_MAX_OPTION_GROUPS = 10 };

struct clr_command_row {
    struct clr_command_info about;
    /* Each group ends with an empty row, and the groups end with NULL. */
    const struct clr_option_row *groups[CLR_MAX_OPTION_GROUPS];
    size_t size; /* of its own options struct, or 0 */
    bool operand_is_optional, operand_repeats;
    enum clr_file_role operand_file;
    /* Checks and fills what depends on several options. It may be NULL. */
    int (*finish)(struct clr_arguments *arguments, struct clr_error *err);
};

/* Each list ends with an empty row. */
extern const struct clr_command_row clr_trace_commands[], clr_inspect_commands[],
    clr_replay_commands[], clr_sweep_commands[], clr_triage_commands[];

/* The groups that several commands have. */
extern const struct clr_option_row clr_patch_rows[], clr_open_loop_rows[], clr_portable_rows[],
    clr_device_rows[], clr_worker_rows[], clr_sandbox_rows[], clr_tolerance_rows[], clr_json_rows[];

struct clr_arguments {
    const struct clr_command_row *command;
    struct clr_replay_options *replay;
    void *own;
    const char *const *operands, *const *program;

    /* A view has none of these. */
    GStringChunk *texts;
    GHashTable *given;          /* a list of texts for each row that was given */
    struct clr_scratch scratch; /* for the output that goes to standard output */
};

/* A caller's structs, to be read through the table. Either may be NULL. */
struct clr_arguments clr_options_view(const char *command, const struct clr_replay_options *replay,
                                      const void *own);

const struct clr_command_row *clr_find_command(const char *name);
/* Both return NULL if the command has no such row. */
const struct clr_option_row *clr_option_at(const struct clr_command_row *command, size_t index);
const struct clr_option_row *clr_find_option(const struct clr_command_row *command,
                                             const char *name);

/* The texts of a row's text or list member. For a row without a member, those that were given. */
struct clr_texts clr_option_texts(const struct clr_arguments *arguments,
                                  const struct clr_option_row *row);

/* For `parse` functions. The first notes that `text` was given, and sets the member to `value`, a
 * number or text that needs no check. The second fails with "it takes WANTED". */
void clr_option_store(struct clr_arguments *arguments, const struct clr_option_row *row,
                      const char *text, const char *value);
int clr_option_refuse(const struct clr_option_row *row, const char *text, const char *wanted,
                      struct clr_error *err);

/* A `parse` function for a size in bytes, such as 512M. */
int clr_option_parse_size(struct clr_arguments *arguments, const struct clr_option_row *row,
                          const char *text, struct clr_error *err);

/* All members that have a row and are not zero, for a request. Free it with g_strfreev. */
char **clr_options_pack(const struct clr_arguments *arguments);
/* The same structs again, with texts of their own. Free it with clr_arguments_free. */
struct clr_arguments *clr_options_unpack(const char *command, struct clr_texts packed);

/* Adds the same members to an array of texts to free, as the words of a command line. */
void clr_options_words(const struct clr_arguments *arguments, GPtrArray *words);

/* Gives `take` the name and value of each row that is `in_label`. A flag is "on" or "off", and the
 * value is NULL for an option that was not given. */
void clr_options_settings(const struct clr_arguments *arguments,
                          void (*take)(void *context, const char *name, const char *value),
                          void *context);

#endif
