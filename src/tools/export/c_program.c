#include "tools/export/c_program.h"

#include "base/outfile.h"

enum { MAX_STEM = 40 };

void clr_c_program_init(struct clr_c_program *out)
{
    out->hints = g_hash_table_new(NULL, NULL);
    out->reads = g_hash_table_new(NULL, NULL);
    out->untouched = g_hash_table_new(NULL, NULL);
    out->variables = g_string_new(NULL);
    out->code = g_string_new(NULL);
    out->finishes = g_string_new(NULL);
    out->unchecked = g_string_new(NULL);
    out->names = g_hash_table_new_full(NULL, NULL, clr_unref, g_free);
    out->arguments =
        clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(GArray *), clr_clear_array_entry);
    out->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void clr_c_program_clear(struct clr_c_program *out)
{
    g_hash_table_unref(out->hints);
    g_hash_table_unref(out->reads);
    g_hash_table_unref(out->untouched);
    clr_tolerances_clear(&out->tolerances);
    g_string_free(out->variables, true);
    g_string_free(out->code, true);
    g_string_free(out->finishes, true);
    g_string_free(out->unchecked, true);
    g_hash_table_unref(out->names);
    g_hash_table_unref(out->files);
    clr_object_table_free(out->arguments);
}

void clr_emit(struct clr_c_program *out, const char *format, ...)
{
    va_list arguments;

    g_string_append(out->code, "    ");
    va_start(arguments, format);
    g_string_append_vprintf(out->code, format, arguments);
    va_end(arguments);
    g_string_append_c(out->code, '\n');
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

const char *clr_emit_variable(struct clr_c_program *out, void *object, const char *type,
                              const char *stem)
{
    g_autofree char *word = clr_c_word(stem);
    /* The number keeps it from keywords, and the letter from the headers' macros. */
    char *name = g_strdup_printf("%s%s_%u", g_ascii_islower(*word) ? "" : "v", word, ++out->serial);

    g_string_append_printf(out->variables, "static %s%s%s;\n", type,
                           g_str_has_suffix(type, "*") ? "" : " ", name);
    g_hash_table_insert(out->names, clr_ref(object), name);
    return name;
}

const char *clr_variable_of(const struct clr_c_program *out, const void *object)
{
    return g_hash_table_lookup(out->names, object);
}

void clr_c_program_write(struct clr_c_program *out, const char *name, const void *bytes,
                         size_t size)
{
    g_autofree char *path = g_build_filename(out->folder, name, NULL);

    if (!out->failure.code)
        clr_write_file(path, bytes, size, &out->failure);
}

const char *clr_emit_file(struct clr_c_program *out, const char *name, const void *bytes,
                          size_t size)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size);
    char *known = g_hash_table_lookup(out->files, digest);

    if (known)
        return known;
    clr_c_program_write(out, name, bytes, size);
    known = g_strdup(name);
    g_hash_table_insert(out->files, g_steal_pointer(&digest), known);
    return known;
}
