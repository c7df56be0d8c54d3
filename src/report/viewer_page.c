#include "report/viewer_page.h"

#include "base/deflate.h"
#include "base/error.h"
#include "report/markup.h"

enum { MAX_SCRIPTS = 20, SHA256_SIZE = 32 };

/* The build makes this from the files in viewer/. */
static const struct {
    const char *name;
    const unsigned char *text;
} files[] = {
#include "viewer.inc"
};

#define ARRAY_SCRIPTS \
    "page.js", "scrolling_list.js", "plot.js", "numbers.js", "layout_guess.js", \
        "array_numbers.js", "array_curve.js", "array_image.js", "array_view.js"

static const struct {
    const char *name;
    const char *scripts[MAX_SCRIPTS + 1];
} pages[] = {
    [CLR_TRACE_PAGE] = {"trace",
                        {ARRAY_SCRIPTS, "commands.js", "search.js", "timeline.js",
                         "commands_tab.js", "kernels_tab.js", "sources_tab.js", "buffers_tab.js",
                         "trace_page.js"}},
    [CLR_COMPARISON_PAGE] = {"comparison", {ARRAY_SCRIPTS, "comparison_page.js"}},
};

static const char *text_of(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(files); i++)
        if (strcmp(files[i].name, name) == 0)
            return (const char *)files[i].text;
    g_error("%s is not in the build", name);
}

static char *script_of(enum clr_viewer_page kind)
{
    GString *script = g_string_new("\"use strict\";\n");

    for (const char *const *name = pages[kind].scripts; *name; name++)
        g_string_append(script, text_of(*name));
    return g_string_free(script, false);
}

static char *digest_of(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[SHA256_SIZE];

    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    return g_base64_encode(digest, sizeof digest);
}

GString *clr_begin_viewer_page(enum clr_viewer_page kind, const char *title)
{
    const char *style = text_of("viewer.css");
    g_autofree char *script = script_of(kind);
    g_autofree char *script_digest = digest_of(script);
    g_autofree char *style_digest = digest_of(style);
    GString *page = g_string_new(NULL);

    g_string_append_printf(
        page,
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "script-src 'sha256-%s'; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n<style>%s</style>\n",
        script_digest, style_digest, style);
    clr_markup(page, "<title>%s</title>\n<body class=\"%s\">\n<h1>%s</h1>\n", title,
               pages[kind].name, title);
    return page;
}

void clr_add_viewer_script(GString *page, enum clr_viewer_page kind)
{
    g_autofree char *script = script_of(kind);

    g_string_append_printf(page, "<script>%s</script>\n", script);
}

void clr_add_packed_block(GString *page, const char *id, const char *packed)
{
    /* The text may be from a worker, whose memory a kernel can spoil. */
    size_t length = strspn(packed, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/=");

    g_string_append_printf(page, "<script type=\"application/zlib\" id=\"%s\">", id);
    g_string_append_len(page, packed, (gssize)length);
    g_string_append(page, "</script>\n");
}

void clr_add_block(GString *page, const char *id, const void *bytes, size_t size)
{
    g_autofree char *packed = clr_deflate_to_base64(bytes, size);

    clr_add_packed_block(page, id, packed);
}
