#include "tools/sweep/fingerprint.h"

#include "patch/literal.h"
#include "patch/named_files.h"
#include "patch/target.h"
#include "report/json.h"
#include "tools/sweep/reference_runs.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#define NOT_GIVEN "not given"
/* The key of a file of the program is this and its escaped word in the command. */
#define PROGRAM_FILE "program:"

/* The settings that are kept as digests. The others are named as their options are. */
static const struct {
    const char *key, *change;
} digested[] = {
    {"trace", "the trace differs"},
    {"patches", "the patches of --set differ"},
    {"values", "the values of --vary or --points differ"},
    {"conditions", "--where differs"},
    {"measures", "the measures differ"},
    {"stacks", "--stack differs"},
    {"reference", "point 0, which the rows are compared with, has other values"},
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

/* One that cannot be read fails later, with a message. `another` digest may be NULL. */
static void add_file(XXH3_state_t *digest, XXH3_state_t *another, const char *path)
{
    FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    char chunk[64 << 10];

    for (size_t size; file && (size = fread(chunk, 1, sizeof chunk, file));) {
        XXH3_128bits_update(digest, chunk, size);
        if (another)
            XXH3_128bits_update(another, chunk, size);
    }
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
        add_file(digest, NULL, clr_after_prefix(value + strspn(value, " \t"), "file:"));
    }
    for (const struct clr_dimension *at = space->dimensions; at < space->dimensions + space->count;
         at++)
        for (uint64_t i = 0; at->axis.structural && i < at->axis.count;
             i = clr_axis_next_to_check(&at->axis, i))
            add_file(digest, NULL, clr_after_prefix(clr_axis_value(&at->axis, i, room), "file:"));
}

static char *sweep_digest(const struct clr_sweep *sweep, XXH3_state_t *trace)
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
    if (settings->replay.rules)
        add_texts(digest, (struct clr_texts){1, &settings->replay.rules});
    add_file(digest, trace, sweep->trace);
    add_named_files(digest, clr_texts_of(settings->replay.patches), &sweep->space);
    return end_digest(digest);
}

static void set_text(void *entries, const char *key, const char *text)
{
    json_object_set_new(entries, key, json_text(text ? text : NOT_GIVEN));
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
    json_t *each;
};

static void add_value(void *context, const char *option, const char *target, const char *value)
{
    const struct file_digests *digests = context;
    g_auto(GStrv) paths = clr_files_of_value(target, value);
    g_autofree char *key = paths && *paths ? g_strescape(*paths, NULL) : NULL;
    XXH3_state_t *own = key ? begin_digest() : NULL;

    (void)option;
    if (!key)
        return;
    for (char **path = paths; *path; path++) {
        XXH3_state_t *digest = path == paths ? digests->named : digests->headers;

        add_file(digest, own, *path);
        add_text(digest, NULL);
        add_text(own, NULL);
    }
    set(digests->each, key, end_digest(own));
}

static char *search_text(const struct clr_sweep_options *options)
{
    const char *name = clr_search_name(options->search);

    if (!clr_search_method(options->search)->learns)
        return g_strdup(name);
    return g_strdup_printf("%s for the %s %s", name, options->maximize ? "highest" : "lowest",
                           options->goal);
}

static char *reference_digest(const struct clr_sweep *sweep)
{
    g_auto(GStrv) assignments =
        clr_is_compared_with_point_zero(sweep) ? clr_assignments_of_point(sweep, 0) : NULL;

    return digest_of((struct clr_texts[]){clr_texts_of(assignments)}, 1);
}

static bool is_named(const char *path, const char *pattern)
{
    g_autofree char *name = g_path_get_basename(path);

    return g_regex_match_simple(pattern, name, G_REGEX_RAW, 0);
}

static void set_program_file(json_t *entries, const char *word, const char *path)
{
    g_autofree char *escaped = g_strescape(word, NULL);
    g_autofree char *key = g_strconcat(PROGRAM_FILE, escaped, NULL);
    XXH3_state_t *digest = begin_digest();

    add_file(digest, NULL, path);
    set(entries, key, end_digest(digest));
}

/* With -c, -e or -m there is no script, and a placeholder may stand for it. */
static void set_script(json_t *entries, const char *const *words)
{
    for (; *words && !g_regex_match_simple("^-[a-zA-Z]*[cem]$|\\{", *words, G_REGEX_RAW, 0);
         words++) {
        if (g_file_test(*words, G_FILE_TEST_IS_REGULAR)) {
            set_program_file(entries, *words, *words);
            return;
        }
    }
}

/* Only the executable or the script counts, as any other word may name a file that the program
 * writes. An interpreter or a launcher does not, as it may differ between the hosts of shards. */
static void set_program(json_t *entries, const char *const *words)
{
    static const char interpreters[] =
        "^((python|pypy|lua|perl|ruby|php)[0-9.]*|(ba|da|k|z)?sh|node|julia|Rscript|java)$";
    static const char launchers[] = "^(env|nice|time|timeout|taskset|numactl|mpirun|mpiexec|srun)$";

    for (const char *const *word = words; word && *word && !strchr(*word, '{'); word++) {
        g_autofree char *path = g_find_program_in_path(*word);

        if (path ? is_named(path, launchers) : word > words)
            continue;
        if (path && is_named(path, interpreters))
            set_script(entries, word + 1);
        else if (path)
            set_program_file(entries, *word, path);
        return;
    }
}

struct clr_fingerprint clr_fingerprint_of(const struct clr_sweep *sweep)
{
    const struct clr_sweep_settings *settings = &sweep->settings;
    const struct clr_sweep_options *options = &settings->options;
    struct clr_texts patches = clr_texts_of(settings->replay.patches);
    struct clr_arguments view = clr_sweep_view(sweep);
    struct file_digests files = {
        .named = begin_digest(), .headers = begin_digest(), .each = json_object()};
    json_t *entries = json_object();
    struct clr_fingerprint fingerprint = {.settings = entries, .files = files.each};
    XXH3_state_t *trace = begin_digest();
    g_autofree char *digest = sweep_digest(sweep, trace);

    g_strlcpy(fingerprint.sweep, digest, sizeof fingerprint.sweep);
    set(entries, "trace", end_digest(trace));
    set(entries, "patches", digest_of(&patches, 1));
    set(entries, "values",
        digest_of(
            (struct clr_texts[]){clr_texts_of(options->vary), settings->columns, settings->cells},
            3));
    set(entries, "conditions", digest_of((struct clr_texts[]){clr_texts_of(options->where)}, 1));
    set(entries, "measures", digest_of((struct clr_texts[]){clr_texts_of(options->measures)}, 1));
    set(entries, "stacks", digest_of((struct clr_texts[]){clr_texts_of(options->stacks)}, 1));
    set(entries, "program", digest_of((struct clr_texts[]){clr_texts_of(options->program)}, 1));
    set_program(entries, options->program);
    set(entries, "reference", reference_digest(sweep));
    clr_sweep_each_value(sweep, add_value, &files);
    set(entries, "files", end_digest(files.named));
    set(entries, "headers", end_digest(files.headers));
    set(entries, "search", search_text(options));
    clr_options_settings(&view, set_text, entries);
    return fingerprint;
}

static char *describe_change(const char *key, const char *old, const char *new)
{
    const char *escaped = clr_after_prefix(key, PROGRAM_FILE);
    g_autofree char *word = escaped ? g_strcompress(escaped) : NULL;

    if (word)
        return g_strdup_printf("the program's file %s has changed", word);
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

static bool has_text(const json_t *settings, const char *key, const char *text)
{
    return g_strcmp0(json_string_value(json_object_get(settings, key)), text) == 0;
}

/* These only choose the points. A whole grid has all that any search could have chosen. */
static json_t *without_choice_of_points(const json_t *settings)
{
    static const char *const keys[] = {"values", "conditions", "files", "headers", "budget"};
    json_t *rest = json_deep_copy(settings);

    for (size_t i = 0; i < CLR_COUNT(keys); i++)
        json_object_del(rest, keys[i]);
    if (has_text(settings, "search", clr_search_name(CLR_SEARCH_GRID)) &&
        has_text(settings, "budget", NOT_GIVEN)) {
        json_object_del(rest, "search");
        json_object_del(rest, "seed");
    }
    return rest;
}

void clr_list_obstacles(GPtrArray *phrases, const struct clr_fingerprint *old,
                        const struct clr_fingerprint *new)
{
    json_auto_t *settings = without_choice_of_points(new->settings);
    const char *key;
    json_t *digest;

    clr_list_changed_settings(phrases, old->settings, settings);
    json_object_foreach (new->files, key, digest) {
        const json_t *before = json_object_get(old->files, key);

        if (before && !json_equal(before, digest)) {
            g_autofree char *path = g_strcompress(key);

            g_ptr_array_add(phrases, g_strdup_printf("%s has changed, or a header of it", path));
            return;
        }
    }
}
