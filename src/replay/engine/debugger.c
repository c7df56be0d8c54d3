#include "replay/engine/debugger.h"

#include "replay/protocol/confinement.h"

enum { TEXT_ROOM = 4096 };

_Atomic int *clreplay_signal;
char clreplay_stop_text[TEXT_ROOM];

__attribute__((noinline)) void clreplay_stop(void)
{
    /* This keeps the compiler from dropping the call. */
    __asm__ volatile("" ::: "memory");
}

void clr_offer_stop(struct clr_device *device, uint64_t launch, uint64_t count)
{
    const char *kernel = device->stop.kernel;
    g_autofree char *function = NULL;

    if (!device->stop.is_wanted || device->stop.launch - launch >= count)
        return;
    device->stop.is_wanted = false;

    function = device->is_pocl_cpu ? g_strdup_printf("_pocl_kernel_%s_workgroup", kernel)
                                   : g_strdup(kernel);
    g_snprintf(clreplay_stop_text, TEXT_ROOM,
               "Stopped before launch %zu, of kernel %s. Its arguments are set.\n"
               "  To stop in the driver:  break clEnqueueNDRangeKernel\n"
               "  To stop in the kernel:  break %s\n"
               "  To step in its source:  give clreplay --set 'options+=-g -cl-opt-disable', and "
               "then here: break %s\n"
               "Then type: continue\n",
               device->stop.launch, kernel, function, kernel);
    clreplay_stop();
}

/* The name comes from the text, so that a cached binary finds its file too. The directives of
 * included files would lead gdb to files that are not here. */
char *clr_source_for_debugger(const char *source, const char *options)
{
    g_autoptr(GString) text = NULL;
    g_autofree char *digest = NULL;
    g_autofree char *folder = NULL;
    g_autofree char *path = NULL;
    g_autofree char *quoted = NULL;

    if (!g_getenv(CLR_DEBUGGED_VARIABLE) ||
        !g_regex_match_simple("(^|\\s)-g(\\s|$)", options ? options : "", G_REGEX_RAW, 0))
        return NULL;
    text = g_string_new(source);
    g_string_replace(text, "\n#line ", "\n// #line ", 0);
    digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    folder = g_build_filename(g_get_user_cache_dir(), "clreplay-sources", NULL);
    path = g_strdup_printf("%s/%.16s.cl", folder, digest);
    if (g_mkdir_with_parents(folder, S_IRWXU) < 0 ||
        !g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
                                  S_IRUSR | S_IWUSR, NULL))
        return NULL;
    quoted = g_strescape(path, NULL);
    /* PoCL's cache ignores directives, and would give a binary that names no such file. */
    return g_strdup_printf("typedef int clreplay_%.16s;\n#line 1 \"%s\"\n%s", digest, quoted,
                           text->str);
}
