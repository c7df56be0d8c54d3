/* Declares the extensions that an exported program calls, since headers differ in their versions.
 */
#include "tools/export/c_calls.h"

#include <CL/cl.h>

enum { OLDEST_VERSION = 12 };

static void append_parameters(GString *text, const struct clr_function *function, bool has_later,
                              bool with_types, bool with_names)
{
    g_string_append_c(text, '(');
    for (size_t i = 0; i < clr_parameter_count(function); i++) {
        const char *type = clr_c_type(function->roles[i]);

        if (function->roles[i] == CLR_ROLE_LATER_PROPERTIES && !has_later)
            continue;
        g_string_append_printf(text, "%s%s", i ? ", " : "", with_types ? type : "");
        if (with_names)
            g_string_append_printf(text, "%sa%zu",
                                   with_types && !g_str_has_suffix(type, "*") ? " " : "", i);
    }
    g_string_append_c(text, ')');
}

static void append_pointer(GString *text, const struct clr_function *function, const char *name,
                           bool has_later)
{
    const char *type = clr_c_type(function->result);

    g_string_append_printf(text, "%s%s(*%s)", type, g_str_has_suffix(type, "*") ? "" : " ", name);
    append_parameters(text, function, has_later, true, false);
    g_string_append(text, ";\n");
}

/* The program calls it as the latest version has it. */
static void append_both_versions(GString *text, const struct clr_function *function)
{
    g_string_append_printf(text, "\nstatic cl_int %s", function->name);
    append_parameters(text, function, true, true, true);
    g_string_append(text, "\n{\n    ");
    append_pointer(text, function, "later", true);
    g_string_append(text, "    ");
    append_pointer(text, function, "earlier", false);
    g_string_append_printf(
        text,
        "\n    need_feature(find_function(&later, __func__) && find_function(&earlier, __func__), "
        "__func__);\n"
        "    if (extension_version(\"cl_khr_command_buffer\") >= CL_MAKE_VERSION(0, 9, 5))\n"
        "        return later");
    append_parameters(text, function, true, false, true);
    g_string_append(text, ";\n    return earlier");
    append_parameters(text, function, false, false, true);
    g_string_append(text, ";\n}\n\n");
}

static void declare_extension(struct clr_c_calls *calls, GString *text,
                              const struct clr_function *function)
{
    if (clr_parameter_index(function, CLR_ROLE_LATER_PROPERTIES) >= 0) {
        append_both_versions(text, function);
        return;
    }
    g_string_append(text, "static ");
    append_pointer(text, function, function->name, true);
    g_string_append_printf(calls->set_up, "    NEED_FUNCTION(%s);\n", function->name);
}

static void declare_constants(const struct clr_c_calls *calls, GString *text)
{
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(calls->constants), (GCompareFunc)strcmp);

    for (const GList *link = names; link; link = link->next)
        g_string_append_printf(
            text, "#ifndef %s\n#define %s (%lld)\n#endif\n", (char *)link->data, (char *)link->data,
            (long long)(intptr_t)g_hash_table_lookup(calls->constants, link->data));
}

static void require_svm(struct clr_c_calls *calls)
{
    uint64_t flags = calls->survey->svm_flags;

    g_string_append_printf(calls->set_up, "    need_svm(CL_DEVICE_SVM_%s_GRAIN_BUFFER%s);\n",
                           flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? "FINE" : "COARSE",
                           flags & CL_MEM_SVM_ATOMICS ? " | CL_DEVICE_SVM_ATOMICS" : "");
}

void clr_declare_functions(struct clr_c_calls *calls, GString *text)
{
    const struct clr_function *newest = NULL;
    const struct clr_function *allocation = clr_function_find("clSVMAlloc");

    declare_constants(calls, text);
    for (size_t i = 0; i < clr_function_count; i++) {
        const struct clr_function *function = &clr_functions[i];

        if (!g_hash_table_contains(calls->functions, function))
            continue;
        if (!function->version)
            declare_extension(calls, text, function);
        else if (function->version > (newest ? newest->version : OLDEST_VERSION))
            newest = function;
    }
    if (newest)
        g_string_append_printf(calls->set_up, "    need_version(%u, \"%s\");\n", newest->version,
                               newest->name);
    if (g_hash_table_contains(calls->survey->functions, allocation))
        require_svm(calls);
    if (calls->survey->has_unmapped_stores)
        g_string_append(calls->set_up, "    need_host_memory();\n");
}
