#include "report/tool_result.h"

#include "base/texts.h"

#include <sys/stat.h>

struct clr_tool_result clr_tool_result_new(void)
{
    return (struct clr_tool_result){.text = g_string_new(NULL),
                                    .notes = g_ptr_array_new_with_free_func(g_free)};
}

void clr_tool_result_clear(struct clr_tool_result *result)
{
    json_decref(result->json);
    g_string_free(result->text, true);
    g_free(result->summary);
    g_ptr_array_unref(result->notes);
}

void clr_report_written(struct clr_tool_result *result, const char *output, json_t *details)
{
    result->status = "written";
    result->json = json_pack("{ss so}", "status", result->status, "output", json_text(output));
    json_object_update_new(result->json, details);
    json_object_set_new(result->json, "kept", json_texts(clr_texts_of_array(result->notes)));
}

void clr_report_trim(struct clr_tool_result *result, const char *output)
{
    clr_report_written(result, output, json_object());
    result->summary = g_strdup_printf("wrote %s", output);
}

void clr_report_pack(struct clr_tool_result *result, const char *output, json_int_t size_before)
{
    json_int_t size = clr_size_of_file(output);

    clr_report_written(result, output,
                       json_pack("{sI sI}", "bytes", size, "bytes_before", size_before));
    result->summary = g_strdup_printf("wrote %s: %lld bytes, from %lld", output, size, size_before);
}

json_int_t clr_size_of_file(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 ? file.st_size : 0;
}
