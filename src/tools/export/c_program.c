#include "tools/export/c_program.h"

#include "base/outfile.h"

/* Compilers take long over functions that are longer than a part. */
enum { MAX_STEM = 40, PART_BYTES = 32 << 10 };

void clr_c_program_init(struct clr_c_program *out)
{
    out->untouched = g_hash_table_new(NULL, NULL);
    out->variables = g_string_new(NULL);
    out->code = g_string_new(NULL);
    out->finishes = g_string_new(NULL);
    out->unchecked = g_string_new(NULL);
    out->names = g_hash_table_new_full(NULL, NULL, clr_unref, g_free);
    out->arguments =
        clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(GArray *), clr_clear_array_entry);
}

void clr_c_program_clear(struct clr_c_program *out)
{
    g_hash_table_unref(out->untouched);
    g_string_free(out->variables, true);
    g_string_free(out->code, true);
    g_string_free(out->finishes, true);
    g_string_free(out->unchecked, true);
    g_hash_table_unref(out->names);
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

char *clr_emit_declaration(struct clr_c_program *out, const char *type, const char *stem)
{
    g_autofree char *word = clr_c_word(stem);
    /* The number keeps it from keywords, and the letter from the headers' macros. */
    char *name = g_strdup_printf("%s%s_%u", g_ascii_islower(*word) ? "" : "v", word, ++out->serial);

    g_string_append_printf(out->variables, "static %s%s%s;\n", type,
                           g_str_has_suffix(type, "*") ? "" : " ", name);
    return name;
}

const char *clr_emit_variable(struct clr_c_program *out, void *object, const char *type,
                              const char *stem)
{
    char *name = clr_emit_declaration(out, type, stem);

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
    known = strcmp(out->name, "main") == 0 ? g_strdup(name) : clr_path_with_infix(name, out->name);
    clr_c_program_write(out, known, bytes, size);
    g_hash_table_insert(out->files, g_steal_pointer(&digest), known);
    return known;
}

struct clr_c_function clr_c_function_begin(GString *text, const char *name)
{
    return (struct clr_c_function){.text = text, .body = g_string_new(NULL), .name = name};
}

static void end_part(struct clr_c_function *function)
{
    g_string_append_printf(function->text, "\nstatic void %s_part%u(void)\n{\n%s}\n",
                           function->name, ++function->parts, function->body->str);
    g_string_truncate(function->body, 0);
}

void clr_c_function_add(struct clr_c_function *function, const char *statements)
{
    if (function->body->len > PART_BYTES)
        end_part(function);
    g_string_append(function->body, statements);
}

void clr_c_function_end(struct clr_c_function *function)
{
    if (function->parts)
        end_part(function);
    for (unsigned i = 1; i <= function->parts; i++)
        g_string_append_printf(function->body, "    %s_part%u();\n", function->name, i);
    g_string_append_printf(function->text, "\nstatic void %s(void)\n{\n%s}\n", function->name,
                           function->body->str);
    g_string_free(function->body, true);
}
