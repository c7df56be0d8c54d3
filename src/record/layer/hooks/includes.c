#include "record/layer/hooks/includes.h"

#include "clc/text/directives.h"
#include "clc/text/includes.h"
#include "clc/text/options.h"
#include "record/layer/printing/output_functions.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <utlist.h>

/* What one spelling, such as "a.h", means in one file. */
struct lookup {
    char *includer, *spelling;
    struct clr_included file;  /* its text is NULL if there is none */
    uint64_t header;           /* the id of an in-memory header, or 0 */
    const char *later_options; /* NULL, or the options after the -I that led to the file */
    struct lookup *next;
};

struct search {
    const struct program *program;
    const char *options;
    struct headers headers;
    struct lookup *lookups;
};

static char *read_file(const char *path)
{
    struct stat facts;
    FILE *file;
    char *text;

    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        facts.st_size > CLR_MAX_EXPANDED_SOURCE)
        return NULL;
    file = fopen(path, "re");
    if (!file)
        return NULL;
    text = layer_allocate((size_t)facts.st_size + 1);
    text[fread(text, 1, (size_t)facts.st_size, file)] = '\0';
    fclose(file);
    return text;
}

static bool try_memory(const struct search *search, const char *path, struct lookup *lookup)
{
    for (cl_uint i = 0; i < search->headers.count; i++) {
        const struct program *header = object_find(search->headers.programs[i], OBJECT_PROGRAM);

        if (header && header->source && strcmp(search->headers.names[i], path) == 0) {
            lookup->file =
                (struct clr_included){layer_copy_text(path), layer_copy_text(header->source)};
            lookup->header = header->object.id;
            return true;
        }
    }
    return false;
}

static bool try_disk(const char *path, struct lookup *lookup)
{
    lookup->file.text = read_file(path);
    if (lookup->file.text)
        lookup->file.path = layer_copy_text(path);
    return lookup->file.text;
}

static const char *join(char path[PATH_MAX], const char *folder, size_t length, const char *name)
{
    snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folder, name);
    return path;
}

/* An #include_next never means the file that it stands in, even if a folder is listed twice. */
static bool try_folders(const char *options, const char *name, const char *skipped,
                        struct lookup *lookup)
{
    char folder[CLR_MAX_DIRECTIVE];
    char path[PATH_MAX];

    while (clr_next_option(&options, "-I", folder)) {
        if (strcmp(join(path, folder, strlen(folder), name), skipped) != 0 &&
            try_disk(path, lookup)) {
            lookup->later_options = options;
            return true;
        }
    }
    return false;
}

/* The search goes on after the folder of the including file, or else from the first folder. */
static bool search_next(const struct search *search, const char *name, struct lookup *lookup)
{
    const char *options = search->options;
    const struct lookup *outer;

    LL_FOREACH (search->lookups, outer)
        if (outer->later_options && strcmp(outer->file.path, lookup->includer) == 0)
            options = outer->later_options;
    return try_folders(options, name, lookup->includer, lookup) ||
           (strcmp(name, lookup->includer) != 0 && try_disk(name, lookup));
}

/* Every driver also looks in the current folder. PoCL does so before the -I folders, as Intel does
 * only for a quoted name in the program's own text. */
static bool search_for(const struct search *search, const char *name, bool quoted,
                       struct lookup *lookup)
{
    const struct context *context = context_of(&search->program->object);
    const char *slash = strrchr(lookup->includer, '/');
    char path[PATH_MAX];

    if (quoted && slash && *name != '/') {
        join(path, lookup->includer, (size_t)(slash - lookup->includer), name);
        if (try_memory(search, path, lookup) || try_disk(path, lookup))
            return true;
    }
    if (try_memory(search, name, lookup) ||
        ((*name == '/' || (quoted && !slash) || (context && context->is_pocl)) &&
         try_disk(name, lookup)))
        return true;
    return try_folders(search->options, name, "", lookup) || try_disk(name, lookup);
}

static const struct clr_included *find(void *context, const char *includer, const char *spelling)
{
    struct search *search = context;
    const char *opening = strpbrk(spelling, "\"<");
    bool is_next = opening != spelling && *includer;
    char name[CLR_MAX_DIRECTIVE];
    struct lookup *lookup;
    struct clr_rows rows;

    LL_FOREACH (search->lookups, lookup)
        if (strcmp(lookup->spelling, spelling) == 0 && strcmp(lookup->includer, includer) == 0)
            return lookup->file.text ? &lookup->file : NULL;
    lookup = layer_allocate(sizeof *lookup);
    lookup->includer = layer_copy_text(includer);
    lookup->spelling = layer_copy_text(spelling);
    LL_PREPEND(search->lookups, lookup);
    snprintf(name, sizeof name, "%.*s", (int)strlen(opening) - 2, opening + 1);
    if (is_next ? !search_next(search, name, lookup)
                : !search_for(search, name, *opening == '"', lookup))
        return NULL;
    rows = clr_one_row(lookup->file.text, strlen(lookup->file.text));
    record_now(RECORD(INCLUDE, include, .program = search->program->object.id, .includer = includer,
                      .spelling = spelling, .path = lookup->file.path, .header = lookup->header),
               &rows);
    watch_output_if_code_prints(search->program->object.handle, rows.start, rows.width);
    return &lookup->file;
}

void record_includes(const struct program *program, const char *options, struct headers headers)
{
    struct search search = {.program = program, .options = options, .headers = headers};
    struct lookup *lookup;
    struct lookup *following;
    char *expanded;

    if (!program->source || recorder_state == RECORDER_STOPPED ||
        !clr_has_includes(program->source))
        return;
    expanded = clr_expand_includes(program->source, options, (struct clr_includer){find, &search});
    if (!expanded)
        record_missing("#include files past 128 MiB in one program");
    free(expanded);
    LL_FOREACH_SAFE (search.lookups, lookup, following) {
        free(lookup->includer);
        free(lookup->spelling);
        free((void *)lookup->file.path);
        free((void *)lookup->file.text);
        free(lookup);
    }
}
