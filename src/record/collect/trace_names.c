#include "record/collect/trace_names.h"

#include "base/texts.h"
#include "trace/reader.h"

#include <xxhash.h>

uint64_t clr_numbered_name(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    return (uint32_t)XXH3_64bits(name, strlen(name)) | 1;
}

/* Finds the first accepted record of a kind. Only the record's numbers are valid afterwards. */
static bool find_record(const char *path, enum clr_kind kind, struct clr_record *record)
{
    struct clr_error ignored;
    struct clr_reader *reader = clr_reader_open(path, &ignored);
    bool found = false;

    while (reader && !found && clr_reader_next(reader, record, &ignored) == CLR_NEXT_FOUND)
        found = record->kind == kind && record->status >= 0;
    clr_reader_close(reader);
    return found;
}

char *clr_numbered_path(const char *path, unsigned *number)
{
    for (;;) {
        g_autofree char *infix = g_strdup_printf("%u", ++*number);
        g_autofree char *numbered = clr_path_with_infix(path, infix);
        struct clr_record record;
        struct stat facts;

        if (lstat(numbered, &facts) != 0 ||
            (S_ISREG(facts.st_mode) && find_record(numbered, CLR_END, &record) &&
             record.end.numbered_name == clr_numbered_name(numbered)))
            return g_steal_pointer(&numbered);
    }
}

/* An empty file only holds the name, as one from mktemp does. */
static bool has_contents(const char *path, struct stat *facts)
{
    return stat(path, facts) == 0 && S_ISREG(facts->st_mode) && facts->st_size > 0;
}

bool clr_is_better_than_no_launch(const char *path, bool recording_failed)
{
    struct clr_record record;
    struct stat facts;

    return has_contents(path, &facts) &&
           (recording_failed || find_record(path, CLR_LAUNCH, &record));
}

bool clr_has_new_contents(const char *path, const struct stat *before)
{
    struct clr_record record;
    struct stat facts;

    return has_contents(path, &facts) &&
           (facts.st_ino != before->st_ino || facts.st_size != before->st_size ||
            memcmp(&facts.st_mtim, &before->st_mtim, sizeof facts.st_mtim) != 0) &&
           !find_record(path, CLR_CONTEXT, &record);
}

char *clr_unused_suffix(const char *path, struct clr_file_identity replaceable)
{
    for (unsigned count = 0;; count++) {
        g_autofree char *suffix =
            count > 1 ? g_strdup_printf(".partial.%u", count) : g_strdup(count ? ".partial" : "");
        g_autofree char *name = g_strconcat(path, suffix, NULL);
        struct stat facts;

        if (!has_contents(name, &facts) ||
            (facts.st_ino == replaceable.inode && facts.st_size == replaceable.size))
            return g_steal_pointer(&suffix);
    }
}
