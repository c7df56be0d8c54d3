#include "tools/sweep/fingerprint.h"

#include "patch/literal.h"
#include "patch/named_files.h"
#include "patch/target.h"
#include "report/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

/* The settings that are kept as digests. The others are named as their options are. */
static const struct {
    const char *key, *change;
} digested[] = {
    {"patches", "the patches of --set differ"},
    {"values", "the values of --vary or --points differ"},
    {"conditions", "--where differs"},
    {"measures", "the measures differ"},
    {"program", "the program's command line differs"},
    {"files", "a file that a patch or a measure names has changed"},
    {"headers", "a header of a source: file has changed"},
};

static XXH3_state_t *begin_digest(void)
{
    XXH3_state_t *digest = XXH3_createState();

    XXH3_128bits_reset(digest);
    return digest;
}

static char *end_digest(XXH3_state_t *digest)
{
    XXH128_hash_t hash = XXH3_128bits_digest(digest);

    XXH3_freeState(digest);
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static void add_text(XXH3_state_t *digest, const char *text)
{
    XXH3_128bits_update(digest, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void add_texts(XXH3_state_t *digest, struct clr_texts texts)
{
    XXH3_128bits_update(digest, &texts.count, sizeof texts.count);
    for (size_t i = 0; i < texts.count; i++)
        add_text(digest, texts.items[i]);
}

/* One that cannot be read fails later, with a message. */
static void add_file(XXH3_state_t *digest, const char *path)
{
    FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    char chunk[64 << 10];

    for (size_t size; file && (size = fread(chunk, 1, sizeof chunk, file));)
        XXH3_128bits_update(digest, chunk, size);
    if (file)
        fclose(file);
}

static void add_named_files(XXH3_state_t *digest, struct clr_texts sets,
                            const struct clr_space *space)
{
    char room[CLR_VALUE_TEXT];
    struct clr_error ignored;

    for (size_t i = 0; i < sets.count; i++) {
        const char *value = "";

        g_free(clr_split_assignment(sets.items[i], &value, &ignored));
        add_file(digest, clr_after_prefix(value + strspn(value, " \t"), "file:"));
    }
    for (const struct clr_dimension *at = space->dimensions; at < space->dimensions + space->count;
         at++)
        for (uint64_t i = 0; at->axis.structural && i < at->axis.count;
             i = clr_axis_next_to_check(&at->axis, i))
            add_file(digest, clr_after_prefix(clr_axis_value(&at->axis, i, room), "file:"));
}

char *clr_sweep_digest(const struct clr_sweep *sweep)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    const struct clr_sweep_settings *settings = &sweep->settings;
    struct clr_texts program = clr_texts_of(options->program);
    bool learns = sweep->search.method->learns;
    const struct clr_texts lists[] = {
        clr_texts_of(settings->replay.patches),
        clr_texts_of(settings->options.vary),
        settings->columns,
        settings->cells,
        clr_texts_of(settings->options.where),
        clr_texts_of(settings->options.measures),
        program,
        {5, (const char *[]){settings->replay.ulp, settings->replay.rtol, settings->replay.atol,
                             settings->replay.type, learns ? options->goal : NULL}}};
    const uint64_t numbers[] = {settings->replay.open_loop,
                                settings->options.verify,
                                options->search,
                                options->budget,
                                options->seed,
                                learns && options->maximize};
    XXH3_state_t *digest = begin_digest();

    XXH3_128bits_update(digest, numbers, sizeof numbers);
    for (size_t i = 0; i < CLR_COUNT(lists); i++)
        add_texts(digest, lists[i]);
    add_file(digest, sweep->trace);
    add_named_files(digest, clr_texts_of(settings->replay.patches), &sweep->space);
    return end_digest(digest);
}

static void set_text(void *entries, const char *key, const char *text)
{
    json_object_set_new(entries, key, json_text(text ? text : "not given"));
}

/* Takes the text. */
static void set(json_t *entries, const char *key, char *text)
{
    set_text(entries, key, text);
    g_free(text);
}

static char *digest_of(const struct clr_texts *lists, size_t count)
{
    XXH3_state_t *digest = begin_digest();

    for (size_t i = 0; i < count; i++)
        add_texts(digest, lists[i]);
    return end_digest(digest);
}

struct file_digests {
    XXH3_state_t *named, *headers;
};

static void add_value(void *context, const char *option, const char *target, const char *value)
{
    const struct file_digests *digests = context;
    g_auto(GStrv) paths = clr_files_of_value(target, value);

    (void)option;
    for (char **path = paths; path && *path; path++) {
        XXH3_state_t *digest = path == paths ? digests->named : digests->headers;

        add_file(digest, *path);
        add_text(digest, NULL);
    }
}

static char *search_text(const struct clr_sweep_options *options)
{
    const char *name = clr_search_name(options->search);

    if (!clr_search_method(options->search)->learns)
        return g_strdup(name);
    return g_strdup_printf("%s for the %s %s", name, options->maximize ? "highest" : "lowest",
                           options->goal);
}

json_t *clr_label_settings(const struct clr_sweep *sweep)
{
    const struct clr_sweep_settings *settings = &sweep->settings;
    const struct clr_sweep_options *options = &settings->options;
    struct clr_texts patches = clr_texts_of(settings->replay.patches);
    struct clr_arguments view = clr_sweep_view(sweep);
    struct file_digests files = {.named = begin_digest(), .headers = begin_digest()};
    json_t *entries = json_object();

    set(entries, "patches", digest_of(&patches, 1));
    set(entries, "values",
        digest_of(
            (struct clr_texts[]){clr_texts_of(options->vary), settings->columns, settings->cells},
            3));
    set(entries, "conditions", digest_of((struct clr_texts[]){clr_texts_of(options->where)}, 1));
    set(entries, "measures", digest_of((struct clr_texts[]){clr_texts_of(options->measures)}, 1));
    set(entries, "program", digest_of((struct clr_texts[]){clr_texts_of(options->program)}, 1));
    clr_sweep_each_value(sweep, add_value, &files);
    set(entries, "files", end_digest(files.named));
    set(entries, "headers", end_digest(files.headers));
    set(entries, "search", search_text(options));
    clr_options_settings(&view, set_text, entries);
    return entries;
}

static char *describe_change(const char *key, const char *old, const char *new)
{
    for (size_t i = 0; i < CLR_COUNT(digested); i++)
        if (strcmp(digested[i].key, key) == 0)
            return g_strdup(digested[i].change);
    return g_strdup_printf("--%s is %s, and was %s", key, new, old);
}

void clr_list_changed_settings(GPtrArray *phrases, const json_t *old, const json_t *new)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)new, key, value) {
        const char *before = json_string_value(json_object_get(old, key));
        const char *now = json_string_value(value);

        if (before && now && strcmp(before, now) != 0)
            g_ptr_array_add(phrases, describe_change(key, before, now));
    }
}
