#include "tools/tuned/winners.h"

#include "base/files.h"
#include "base/outfile.h"
#include "clc/text/lexer.h"
#include "patch/literal.h"
#include "patch/patches.h"
#include "patch/target.h"
#include "trace/codec/live.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSION_KEY "clreplay_tuned"

enum { VERSION = 1, MAX_FILE_SIZE = 64 << 20 };

int clr_check_tuned_patch(const char *target, const char *value, struct clr_error *err)
{
    struct clr_target parsed;
    int status = clr_target_parse(&parsed, target, err);
    const struct clr_patch_kind *kind = parsed.kind;
    bool changes_launches = clr_targets_argument(kind) || kind->short_name;

    if (status == 0 && changes_launches && !parsed.all_launches)
        status = clr_fail(err, CLR_BAD_INPUT, "a winner is for all launches of a size; drop the @");
    else if (status == 0 && !kind->is_variable && !clr_targets_program(kind) &&
             (!changes_launches || clr_names_buffer(value)))
        status = clr_fail(err, CLR_BAD_INPUT,
                          "a winner cannot replace the program's data; to tune for other data, "
                          "make a trace of it with `clreplay edit`");
    clr_target_clear(&parsed);
    return status;
}

GByteArray *clr_masked_bytes(const char *digits)
{
    size_t size = strlen(digits) / 2;
    g_autoptr(GByteArray) bytes = g_byte_array_set_size(g_byte_array_new(), (guint)(2 * size));

    for (size_t i = 0; i < size; i++) {
        int high = g_ascii_xdigit_value(digits[2 * i]);
        int low = g_ascii_xdigit_value(digits[2 * i + 1]);
        bool is_any = digits[2 * i] == '?' && digits[2 * i + 1] == '?';

        if (!is_any && (high < 0 || low < 0))
            return NULL;
        bytes->data[i] = (guint8)(is_any ? 0 : high << 4 | low);
        bytes->data[size + i] = is_any ? 0 : UINT8_MAX;
    }
    return size && !digits[2 * size] ? g_steal_pointer(&bytes) : NULL;
}

/* A misspelt key would drop a condition, and so give a winner to sizes that were never tried. */
static int check_keys(json_t *object, const char *const *known, struct clr_error *err)
{
    const char *key;
    json_t *value;

    if (!json_is_object(object))
        return clr_fail(err, CLR_BAD_INPUT, "it must be an object, in braces");
    json_object_foreach (object, key, value) {
        g_autofree char *list = NULL;

        if (g_strv_contains(known, key) || strcmp(key, "note") == 0)
            continue;
        list = g_strjoinv(", ", (char **)known);
        return clr_fail(err, CLR_BAD_INPUT, "\"%s\" is no key here; the keys are %s and note", key,
                        list);
    }
    return 0;
}

static const char *text_at(const json_t *object, const char *key, struct clr_error *err)
{
    const char *text = json_string_value(json_object_get(object, key));

    if (!text)
        clr_error_set(err, CLR_BAD_INPUT, "\"%s\" must be there, as a text in quotes", key);
    return text;
}

static bool is_count(const json_t *value, json_int_t least)
{
    return json_is_integer(value) && json_integer_value(value) >= least;
}

static int read_sizes(const json_t *launch, const char *key, size_t dimensions, size_t *sizes,
                      struct clr_error *err)
{
    const json_t *list = json_object_get(launch, key);
    bool is_good = json_array_size(list) == dimensions && dimensions >= 1 && dimensions <= 3;

    if (!list && dimensions)
        return 0;
    for (size_t i = 0; is_good && i < dimensions; i++) {
        is_good = is_count(json_array_get(list, i), 0);
        sizes[i] = (size_t)json_integer_value(json_array_get(list, i));
    }
    return is_good ? 0
                   : clr_fail(err, CLR_BAD_INPUT,
                              "\"%s\" must list a whole number for each of the launch's one to "
                              "three dimensions, as in [64, 64]",
                              key);
}

static bool is_argument_value(const json_t *value)
{
    const char *text = json_string_value(value);
    const char *digits = text ? clr_after_prefix(text, "hex:") : NULL;
    const char *size = text ? clr_after_prefix(text, "local:") : NULL;
    g_autoptr(GByteArray) bytes = digits ? clr_masked_bytes(digits) : NULL;

    return json_is_integer(value) || bytes ||
           (size && g_ascii_string_to_unsigned(size, 10, 1, INT64_MAX, NULL, NULL));
}

static int check_conditions(const struct clr_tuned_launch *launch, struct clr_error *err)
{
    const char *name;
    json_t *value;
    size_t index;

    if ((launch->arguments && !json_is_object(launch->arguments)) ||
        (launch->buffers && !json_is_object(launch->buffers)))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"arguments\" and \"buffers\" must be objects, as in {\"n\": 128}");
    json_object_foreach (launch->arguments, name, value)
        if (!is_argument_value(value))
            return clr_fail(err, CLR_BAD_INPUT,
                            "the argument %s must be a whole number, with no quotes or decimal "
                            "point, or \"local:BYTES\" or \"hex:DIGITS\"",
                            name);
    json_object_foreach (launch->buffers, name, value)
        if (!is_count(value, 1))
            return clr_fail(err, CLR_BAD_INPUT, "the buffer %s must have a whole number of bytes",
                            name);
    json_array_foreach(launch->programs, index, value) if (!is_count(value, 0)) return clr_fail(
        err, CLR_BAD_INPUT, "\"programs\" must list whole numbers");
    return 0;
}

static int read_launch(struct clr_tuned_launch *launch, json_t *object, struct clr_error *err)
{
    static const char *const keys[] = {"kernel", "source",    "programs", "global", "local",
                                       "offset", "arguments", "buffers",  NULL};
    struct clr_range *range = &launch->range;

    range->dimensions = json_array_size(json_object_get(object, "global"));
    launch->arguments = json_object_get(object, "arguments");
    launch->buffers = json_object_get(object, "buffers");
    launch->programs = json_object_get(object, "programs");
    if (check_keys(object, keys, err) < 0 || !(launch->kernel = text_at(object, "kernel", err)) ||
        !(launch->source = text_at(object, "source", err)) ||
        read_sizes(object, "global", range->dimensions, range->global, err) < 0 ||
        read_sizes(object, "local", range->dimensions, range->local, err) < 0 ||
        read_sizes(object, "offset", range->dimensions, range->offset, err) < 0)
        return -1;
    return check_conditions(launch, err);
}

static int read_set(struct clr_winner *winner, const json_t *list, struct clr_error *err)
{
    struct clr_patches *patches;
    int status;

    winner->set = g_new0(const char *, json_array_size(list) + 1);
    for (size_t i = 0; i == 0 || i < json_array_size(list); i++) {
        g_autofree char *target = NULL;
        const char *value;

        winner->set[i] = json_string_value(json_array_get(list, i));
        if (!winner->set[i])
            return clr_fail(err, CLR_BAD_INPUT,
                            "\"set\" must list patches, as in [\"define:TILE=16\"]");
        target = clr_split_assignment(winner->set[i], &value, err);
        if (!target || clr_check_tuned_patch(target, value, err) < 0)
            return clr_fail_in(err, "%s", winner->set[i]);
    }
    patches = clr_patches_new((struct clr_patch_tools){0});
    status = clr_patches_set(patches, clr_texts_of(winner->set), err) < 0
                 ? -1
                 : clr_patches_ready(patches, err);
    clr_patches_free(patches);
    return status;
}

static int read_winner(struct clr_winner *winner, json_t *object, struct clr_error *err)
{
    static const char *const keys[] = {"device", "set",      "minimize", "maximize",
                                       "value",  "launches", NULL};
    const json_t *launches = json_object_get(object, "launches");
    size_t count = json_array_size(launches);

    if (check_keys(object, keys, err) < 0 || !(winner->device = text_at(object, "device", err)) ||
        read_set(winner, json_object_get(object, "set"), err) < 0)
        return -1;
    if (!count || count > CLR_MAX_TUNED_LAUNCHES)
        return clr_fail(err, CLR_BAD_INPUT, "\"launches\" must list 1 to %d launches",
                        CLR_MAX_TUNED_LAUNCHES);
    winner->count = count;
    winner->launches = g_new0(struct clr_tuned_launch, count);
    for (size_t i = 0; i < count; i++)
        if (read_launch(&winner->launches[i], json_array_get(launches, i), err) < 0)
            return clr_fail_in(err, "launch %zu", i);
    return 0;
}

static int read_root(struct clr_winners *winners, struct clr_error *err)
{
    static const char *const keys[] = {VERSION_KEY, "winners", NULL};
    const json_t *version = json_object_get(winners->root, VERSION_KEY);
    const json_t *list = json_object_get(winners->root, "winners");

    if (version && !is_count(version, 1))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"" VERSION_KEY
                        "\" must be a whole number, with no quotes or decimal point");
    if (!version)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "it is no file of `clreplay sweep --best`, which has \"" VERSION_KEY "\": %d", VERSION);
    if (json_integer_value(version) > VERSION)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it has version %lld, and this clreplay knows %d; use a newer one",
                        json_integer_value(version), VERSION);
    if (check_keys(winners->root, keys, err) < 0)
        return -1;
    if (!json_is_array(list) || json_array_size(list) > CLR_MAX_WINNERS)
        return clr_fail(err, CLR_BAD_INPUT, "\"winners\" must be a list of up to %d winners",
                        CLR_MAX_WINNERS);
    winners->count = json_array_size(list);
    winners->items = g_new0(struct clr_winner, winners->count);
    for (size_t i = 0; i < winners->count; i++)
        if (read_winner(&winners->items[i], json_array_get(list, i), err) < 0)
            return clr_fail_in(err, "winner %zu", i);
    return 0;
}

int clr_winners_parse(struct clr_winners *winners, const char *text, size_t size,
                      struct clr_error *err)
{
    const char *start = clr_after_byte_order_mark(text);
    json_error_t error = {0};

    *winners =
        (struct clr_winners){.root = size ? json_loadb(start, size - (size_t)(start - text),
                                                       JSON_REJECT_DUPLICATES, &error)
                                          : json_pack("{si s[]}", VERSION_KEY, VERSION, "winners")};
    if (!winners->root && !g_utf8_validate_len(text, size, NULL))
        return clr_fail(err, CLR_BAD_INPUT, "it is not text in UTF-8; save it as that");
    if (!winners->root)
        return clr_fail(err, CLR_BAD_INPUT,
                        "line %d: %s; it must be JSON, which has straight quotes, no comments and "
                        "no comma after a last item",
                        error.line, error.text);
    return read_root(winners, err);
}

int clr_winners_read(struct clr_winners *winners, const char *path, struct clr_error *err)
{
    g_autofree char *text = NULL;
    struct stat facts;
    size_t size;

    *winners = (struct clr_winners){0};
    if (stat(path, &facts) == 0 && facts.st_size > MAX_FILE_SIZE)
        return clr_fail(err, CLR_BAD_INPUT, "%s has over 64 MiB, so it is no file of winners",
                        path);
    text = clr_read_file(path, &size, err);
    if (!text)
        return -1;
    return clr_winners_parse(winners, text, size, err) < 0 ? clr_fail_in(err, "%s", path) : 0;
}

void clr_winners_clear(struct clr_winners *winners)
{
    for (size_t i = 0; i < winners->count; i++) {
        g_free(winners->items[i].set);
        g_free(winners->items[i].launches);
    }
    g_free(winners->items);
    json_decref(winners->root);
    *winners = (struct clr_winners){0};
}

int clr_winners_try(const char *path, struct clr_error *err)
{
    struct clr_winners winners = {0};
    int status = 0;

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        status = clr_winners_read(&winners, path, err);
    else if (g_file_test(path, G_FILE_TEST_EXISTS))
        status = clr_fail(err, CLR_BAD_INPUT, "%s is no regular file", path);
    clr_winners_clear(&winners);
    return status < 0 ? -1 : clr_outfile_try(path, err);
}

/* Returns a descriptor that holds the lock, or -1. The file may be replaced while this waits. A
 * file system without locks only loses the safety against other sweeps. */
static int lock_file(const char *path, struct clr_error *err)
{
    for (;;) {
        int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
        struct stat locked;
        struct stat named;

        if (file < 0)
            return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write %s: %s", path,
                                    g_strerror(errno));
        if (TEMP_FAILURE_RETRY(flock(file, LOCK_EX)) < 0 || fstat(file, &locked) < 0 ||
            (stat(path, &named) == 0 && named.st_ino == locked.st_ino))
            return file;
        close(file);
    }
}

static void put_winner(json_t *list, json_t *winner)
{
    for (size_t i = json_array_size(list); i > 0; i--) {
        const json_t *old = json_array_get(list, i - 1);

        if (json_equal(json_object_get(old, "device"), json_object_get(winner, "device")) &&
            json_equal(json_object_get(old, "launches"), json_object_get(winner, "launches")))
            json_array_remove(list, i - 1);
    }
    json_array_append(list, winner);
}

/* A list of numbers takes one line. */
static char *text_of(const json_t *root)
{
    g_autofree char *dumped = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    g_autoptr(GRegex) gaps = g_regex_new(
        "(?<=\\[)\\n +(?=\\d)|(?<=\\d)\\n +(?=\\])|(?<=\\d,)\\n( )+(?=\\d)", 0, 0, NULL);
    g_autofree char *text = g_regex_replace(gaps, dumped, -1, 0, "\\1", 0, NULL);

    return g_strconcat(text, "\n", NULL);
}

int clr_winners_add(const char *path, json_t *added, struct clr_error *err)
{
    int lock = lock_file(path, err);
    struct clr_winners winners = {0};
    int status = lock < 0 ? -1 : clr_winners_read(&winners, path, err);
    g_autofree char *text = NULL;

    for (size_t i = 0; status == 0 && i < json_array_size(added); i++)
        put_winner(json_object_get(winners.root, "winners"), json_array_get(added, i));
    if (status == 0)
        text = text_of(winners.root);
    clr_winners_clear(&winners);
    /* What could not be read again must not take the place of the older winners. */
    if (status == 0)
        status = clr_winners_parse(&winners, text, strlen(text), err) < 0
                     ? clr_fail_in(err, "%s cannot keep this", path)
                     : clr_write_file(path, text, strlen(text), err);
    clr_winners_clear(&winners);
    if (lock >= 0)
        close(lock);
    return status;
}
