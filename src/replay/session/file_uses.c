#include "replay/session/file_uses.h"

#include "patch/named_files.h"
#include "patch/target.h"

#include <glob.h>
#include <sys/stat.h>

enum { MAX_LINKS = 40, MAX_POINT_DIGITS = 10 };

struct use {
    const char *option, *path;
    enum clr_file_kind kind; /* Only an output has one. */
    bool is_beside;
    const char *series; /* This is the pattern that gave the path, if any. */
};

struct clr_file_uses {
    GStringChunk *texts;
    GHashTable *inputs;  /* It maps an identity to a struct use. */
    GHashTable *streams; /* It maps an identity to the stream's name. */
    GArray *outputs;
};

struct clr_file_uses *clr_file_uses_new(void)
{
    struct clr_file_uses uses = {
        .texts = g_string_chunk_new(BUFSIZ),
        .inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .streams = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .outputs = g_array_new(false, false, sizeof(struct use)),
    };

    return g_memdup2(&uses, sizeof uses);
}

void clr_file_uses_free(struct clr_file_uses *uses)
{
    g_string_chunk_free(uses->texts);
    g_hash_table_unref(uses->inputs);
    g_hash_table_unref(uses->streams);
    g_array_unref(uses->outputs);
    g_free(uses);
}

/* Returns a text that is the same for all names of one file, even before that file exists. */
static char *identity_of(const char *path, int links_left)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *target = NULL;
    g_autofree char *next = NULL;
    struct stat facts;

    if (stat(path, &facts) == 0)
        return g_strdup_printf("%ju:%ju", (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino);
    if (strcmp(folder, path) == 0)
        return g_strdup(path);
    target = links_left ? g_file_read_link(path, NULL) : NULL;
    if (target) {
        next = *target == '/' ? g_strdup(target) : g_build_filename(folder, target, NULL);
        return identity_of(next, links_left - 1);
    }
    next = identity_of(folder, links_left);
    return strcmp(name, ".") == 0 ? g_steal_pointer(&next) : g_strconcat(next, "/", name, NULL);
}

static const char *keep(struct clr_file_uses *uses, const char *text)
{
    return g_string_chunk_insert_const(uses->texts, text);
}

void clr_uses_read(struct clr_file_uses *uses, const char *option, const char *path)
{
    struct use use;

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    use = (struct use){.option = keep(uses, option), .path = keep(uses, path)};
    g_hash_table_insert(uses->inputs, identity_of(path, 0), g_memdup2(&use, sizeof use));
}

void clr_uses_read_value(struct clr_file_uses *uses, const char *option, const char *target,
                         const char *value)
{
    g_auto(GStrv) paths = clr_files_of_value(target, value);

    for (char **path = paths; path && *path; path++)
        clr_uses_read(uses, option, *path);
}

void clr_uses_read_patch(struct clr_file_uses *uses, const char *option, const char *assignment)
{
    struct clr_error ignored;
    const char *value;
    g_autofree char *target = clr_split_assignment(assignment, &value, &ignored);

    if (target)
        clr_uses_read_value(uses, option, target, value);
}

/* A recording is often named after one of the program's arguments. When it is made again, that
 * argument names the earlier trace by chance: only clreplay reads traces. */
static void read_argument(struct clr_file_uses *uses, const char *option, const char *word,
                          bool reads_traces)
{
    if (g_file_test(word, G_FILE_TEST_IS_REGULAR) &&
        (reads_traces || clr_format_of_file(word).kinds != CLR_FILE_TRACE))
        clr_uses_read(uses, option, word);
}

void clr_uses_read_program(struct clr_file_uses *uses, const char *option, struct clr_texts words)
{
    g_autofree char *program = words.count ? g_find_program_in_path(words.items[0]) : NULL;
    bool reads_traces = program && g_str_has_suffix(program, "/clreplay");

    for (size_t i = 0; i < words.count; i++) {
        /* A name may be part of a word, as in --input=FILE or the command of `sh -c`. */
        g_auto(GStrv) parts = g_strsplit_set(words.items[i], " \t\n=,:;<>|&'\"", 0);

        read_argument(uses, option, words.items[i], reads_traces);
        for (char **part = parts; *part; part++)
            read_argument(uses, option, *part, reads_traces);
    }
    if (program)
        clr_uses_read(uses, option, program);
}

static void add_output(struct clr_file_uses *uses, struct use use)
{
    struct stat facts;

    /* Writing to a device or a pipe replaces nothing, and an empty name fails later. */
    if (!*use.path || (stat(use.path, &facts) == 0 && !S_ISREG(facts.st_mode)))
        return;
    use.option = keep(uses, use.option);
    use.path = keep(uses, use.path);
    g_array_append_val(uses->outputs, use);
}

void clr_uses_write(struct clr_file_uses *uses, const char *option, const char *path,
                    enum clr_file_kind kind)
{
    add_output(uses, (struct use){.option = option, .path = path, .kind = kind});
}

void clr_uses_write_beside(struct clr_file_uses *uses, const char *option, const char *path,
                           enum clr_file_kind kind)
{
    add_output(uses, (struct use){.option = option, .path = path, .kind = kind, .is_beside = true});
}

void clr_uses_print_to(struct clr_file_uses *uses, const char *name, const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_hash_table_insert(uses->streams, identity_of(path, 0), (void *)keep(uses, name));
}

/* Adds each number below `end` that some digits of the path spell. */
static void add_numbers(GHashTable *numbers, const char *path, uint64_t end)
{
    for (const char *first = path; *first; first++) {
        uint64_t number = 0;

        for (size_t i = 0; i < MAX_POINT_DIGITS && g_ascii_isdigit(first[i]); i++) {
            number = number * 10 + (uint64_t)g_ascii_digit_value(first[i]);
            if (number < end)
                g_hash_table_add(numbers, GSIZE_TO_POINTER(number));
        }
    }
}

static char *glob_for(const char *pattern)
{
    GString *text = g_string_new(NULL);

    for (const char *at = pattern; *at; at++) {
        if (strchr("*?[\\", *at))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at);
    }
    g_string_replace(text, "{point}", "[0-9]*", 0);
    return g_string_free(text, false);
}

/* There may be too many points to look at each. Those that can do harm have their number in the
 * name of a file that exists, or of another output. */
void clr_uses_write_series(struct clr_file_uses *uses, const char *option, const char *pattern,
                           uint64_t points)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autofree char *marked = clr_save_path(pattern, "{point}");
    g_autofree char *wildcards = glob_for(marked);
    /* A copy of its own tells this series from another with the same pattern. */
    struct use use = {.option = option,
                      .kind = CLR_FILE_DATA,
                      .series = g_string_chunk_insert(uses->texts, pattern)};
    glob_t found = {0};
    GHashTableIter iterator;
    void *number;

    if (strcmp(pattern, "-") == 0)
        clr_uses_write(uses, option, pattern, CLR_FILE_DATA);
    add_numbers(numbers, "0", 1);
    glob(wildcards, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_numbers(numbers, found.gl_pathv[i], points);
    globfree(&found);
    for (guint i = 0; i < uses->outputs->len; i++)
        if (!g_array_index(uses->outputs, struct use, i).series)
            add_numbers(numbers, g_array_index(uses->outputs, struct use, i).path, UINT64_MAX);
    g_hash_table_iter_init(&iterator, numbers);
    while (g_hash_table_iter_next(&iterator, &number, NULL)) {
        g_autofree char *digits = g_strdup_printf("%zu", GPOINTER_TO_SIZE(number));
        g_autofree char *path = clr_save_path(pattern, digits);

        use.path = path;
        add_output(uses, use);
    }
}

/* `earlier` has the outputs before this one, by identity. */
static int check_identity(const struct clr_file_uses *uses, const struct use *output,
                          GHashTable *earlier, struct clr_error *err)
{
    char *identity = identity_of(output->path, MAX_LINKS);
    const struct use *input = g_hash_table_lookup(uses->inputs, identity);
    const struct use *other = g_hash_table_lookup(earlier, identity);
    const char *stream = g_hash_table_lookup(uses->streams, identity);

    g_hash_table_insert(earlier, identity, (void *)output);
    if (input)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s: writing %s would replace the input %s (%s); give another name",
                        output->option, output->path, input->path, input->option);
    if (stream)
        return clr_fail(err, CLR_BAD_INPUT, "%s and %s name one file, %s; give each its own",
                        stream, output->option, output->path);
    if (other && (!other->series || other->series != output->series))
        return clr_fail(err, CLR_BAD_INPUT, "%s and %s name one file, %s; give each its own",
                        other->option, output->option, output->path);
    return 0;
}

static int check_old_file(const struct use *output, struct clr_error *err)
{
    struct clr_format format;
    struct stat old;

    if (stat(output->path, &old) < 0 || !old.st_size)
        return 0;
    format = clr_format_of_file(output->path);
    if (!format.name && !output->is_beside) {
        g_autofree char *real = realpath(output->path, NULL);

        format = clr_format_of_name(real ? real : output->path);
    }
    /* Some file systems mark all files so, which must not stop a raw save from being made again. */
    if (!format.name && output->kind == CLR_FILE_TRACE && old.st_mode & S_IXUSR)
        format.name = "an executable file";
    if (output->is_beside && !(format.kinds & output->kind))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s also writes %s, and that would replace an unrelated file; move it, or "
                        "give another name",
                        output->option, output->path);
    if (format.name && !(format.kinds & output->kind))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s: writing %s would replace %s; give another name, or remove it first",
                        output->option, output->path, format.name);
    if (!(old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s: %s is write-protected; give another name, or remove it first",
                        output->option, output->path);
    return 0;
}

static const char *advice_for(enum clr_file_kind kind)
{
    switch (kind) {
    case CLR_FILE_TRACE:
        return "a trace; end the name in .cltrace";
    case CLR_FILE_BASELINE:
        return "a stored baseline; end the name in .clbase";
    case CLR_FILE_DATA:
        return "one output, as a NumPy array, as PNG or as raw bytes; end the name in .npy, .png "
               "or .bin";
    case CLR_FILE_PAGE:
        return "a web page; end the name in .html";
    case CLR_FILE_BOUNDS:
        return "text; end the name in .txt";
    case CLR_FILE_JUNIT:
        return "XML; end the name in .xml";
    case CLR_FILE_RESULTS:
        return "CSV; end the name in .csv";
    case CLR_FILE_LOG:
        return "what the program prints; end the name in .log";
    default:
        return "JSON; end the name in .json";
    }
}

static int check_name(const struct use *output, struct clr_error *err)
{
    struct clr_format promised = clr_format_of_name(output->path);

    /* The command line has given it another name by now. */
    if (strcmp(output->path, "-") == 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s: the library does not take - for standard output; give a file's name",
                        output->option);
    if (promised.name && !(promised.kinds & output->kind))
        return clr_fail(err, CLR_BAD_INPUT, "%s: the name %s promises %s, but it would hold %s",
                        output->option, output->series ? output->series : output->path,
                        promised.name, advice_for(output->kind));
    return 0;
}

int clr_file_uses_check(const struct clr_file_uses *uses, struct clr_error *err)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct use *outputs = (void *)uses->outputs->data;

    for (guint i = 0; i < uses->outputs->len; i++)
        if (check_identity(uses, &outputs[i], earlier, err) < 0)
            return -1;
    for (guint i = 0; i < uses->outputs->len; i++)
        if (check_old_file(&outputs[i], err) < 0 || check_name(&outputs[i], err) < 0)
            return -1;
    return 0;
}
