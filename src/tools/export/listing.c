#include "tools/export/listing.h"

#include "base/outfile.h"

enum { MAX_STEM = 40 };

void clr_listing_init(struct clr_listing *listing)
{
    listing->hints = g_hash_table_new(NULL, NULL);
    listing->reads = g_hash_table_new(NULL, NULL);
    listing->untouched = g_hash_table_new(NULL, NULL);
    listing->variables = g_string_new(NULL);
    listing->code = g_string_new(NULL);
    listing->checks = g_string_new(NULL);
    listing->names = g_hash_table_new_full(NULL, NULL, clr_unref, g_free);
    listing->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void clr_listing_clear(struct clr_listing *listing)
{
    g_hash_table_unref(listing->hints);
    g_hash_table_unref(listing->reads);
    g_hash_table_unref(listing->untouched);
    clr_tolerances_clear(&listing->tolerances);
    g_string_free(listing->variables, true);
    g_string_free(listing->code, true);
    g_string_free(listing->checks, true);
    g_hash_table_unref(listing->names);
    g_hash_table_unref(listing->files);
}

void clr_list(struct clr_listing *listing, const char *format, ...)
{
    va_list arguments;

    g_string_append(listing->code, "    ");
    va_start(arguments, format);
    g_string_append_vprintf(listing->code, format, arguments);
    va_end(arguments);
    g_string_append_c(listing->code, '\n');
}

char *clr_c_word(const char *text)
{
    return g_strcanon(g_strndup(text, MAX_STEM), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

char *clr_c_string(const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    GString *string = g_string_new(escaped);

    g_string_replace(string, "?", "\\?", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(string, '"'), '"'), false);
}

const char *clr_list_variable(struct clr_listing *listing, void *object, const char *type,
                              const char *stem)
{
    g_autofree char *word = clr_c_word(stem);
    /* The number keeps it from keywords, and the letter from the headers' macros. */
    char *name =
        g_strdup_printf("%s%s_%u", g_ascii_islower(*word) ? "" : "v", word, ++listing->serial);

    g_string_append_printf(listing->variables, "static %s%s%s;\n", type,
                           g_str_has_suffix(type, "*") ? "" : " ", name);
    g_hash_table_insert(listing->names, clr_ref(object), name);
    return name;
}

const char *clr_list_name(const struct clr_listing *listing, const void *object)
{
    return g_hash_table_lookup(listing->names, object);
}

const char *clr_list_file(struct clr_listing *listing, const char *name, const void *bytes,
                          size_t size)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size);
    g_autofree char *path = g_build_filename(listing->folder, name, NULL);
    char *known = g_hash_table_lookup(listing->files, digest);

    if (known)
        return known;
    if (!listing->failure.code)
        clr_write_file(path, bytes, size, &listing->failure);
    known = g_strdup(name);
    g_hash_table_insert(listing->files, g_steal_pointer(&digest), known);
    return known;
}
