#include "trace/salvage.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

/* Closing the file would remove the draft, and may write what the disk has refused. */
static bool close_but_keep_draft(const struct clr_salvage *salvage)
{
    g_autofree char *aside = g_strconcat(salvage->draft, "-kept", NULL);
    bool is_aside = rename(salvage->draft, aside) == 0;

    clr_outfile_close(salvage->file);
    return is_aside && rename(aside, salvage->draft) == 0;
}

static bool give_name(const struct clr_salvage *salvage, const char *name)
{
    struct stat facts;

    if (!salvage->keeps_draft)
        return rename(salvage->draft, name) == 0;
    /* Only an empty file can have that name. */
    if (stat(name, &facts) == 0 && S_ISREG(facts.st_mode))
        unlink(name);
    return link(salvage->draft, name) == 0;
}

char *clr_salvage(const struct clr_salvage *salvage, struct clr_replaceable *written)
{
    g_autofree char *suffix = clr_sparing_suffix(salvage->path, (struct clr_replaceable){0});
    g_autofree char *name = g_strconcat(salvage->path, suffix, NULL);
    struct stat facts;
    bool is_named = close_but_keep_draft(salvage) &&
                    clr_writer_salvage(salvage->writer, salvage->draft, &salvage->end) &&
                    give_name(salvage, name) && stat(name, &facts) == 0;

    if (!salvage->keeps_draft)
        unlink(salvage->draft);
    if (!is_named)
        return NULL;
    *written = (struct clr_replaceable){.inode = facts.st_ino, .size = facts.st_size};
    return g_steal_pointer(&suffix);
}
