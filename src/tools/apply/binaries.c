#include "tools/apply/binaries.h"

#include "base/outfile.h"
#include "patch/live.h"

#include <sys/stat.h>
#include <xxhash.h>

static char *path_of(uint64_t key)
{
    return g_strdup_printf("%s/clreplay/tuned/%016" G_GINT64_MODIFIER "x", g_get_user_cache_dir(),
                           key);
}

static uint64_t with_text(uint64_t digest, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), digest);
}

/* A file starts with a digest of the rest, since a damaged binary may crash the driver. */
void clr_offer_binary(int socket, const char *device, const char *source, const char *options)
{
    uint64_t key = with_text(with_text(with_text(0, device), source), options);
    g_autofree char *path = path_of(key);
    g_autofree char *file = NULL;
    uint64_t digest = 0;
    size_t size = 0;

    if (strstr(device, "(Portable Computing Language ") || strstr(device, "(" CLR_NVIDIA_PLATFORM))
        return;
    if (g_file_get_contents(path, &file, &size, NULL) && size > sizeof digest)
        memcpy(&digest, file, sizeof digest);
    if (digest && digest == XXH3_64bits_withSeed(file + sizeof digest, size - sizeof digest, key))
        clr_live_reply(socket, CLR_LIVE_BINARY, 0, key, file + sizeof digest, size - sizeof digest);
    else
        clr_live_reply(socket, CLR_LIVE_BINARY, 0, key, NULL, 0);
}

void clr_keep_binary(uint64_t key, const char *bytes, size_t size)
{
    uint64_t digest = XXH3_64bits_withSeed(bytes, size, key);
    g_autofree char *path = path_of(key);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GString) file = g_string_new_len((const char *)&digest, sizeof digest);
    struct clr_error ignored;

    g_string_append_len(file, bytes, (gssize)size);
    if (g_mkdir_with_parents(folder, S_IRWXU) == 0)
        clr_write_file(path, file->str, file->len, &ignored);
}
