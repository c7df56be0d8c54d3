/* Spells the updates of a command buffer in C, with the structs of exported/updates.h. */
#include "tools/export/c_calls.h"
#include "trace/codec/updates.h"

static void append_argument(struct clr_c_calls *calls, GString *text,
                            const struct clr_stored_argument *argument)
{
    size_t size = argument->form == CLR_UPDATE_POINTER ? 0 : argument->size;

    g_string_append_printf(text, "{%u, %zuU, ", (unsigned)argument->index,
                           argument->form == CLR_UPDATE_NULL ? size : MIN(size, sizeof(uint64_t)));
    if (argument->form == CLR_UPDATE_BYTES)
        g_string_append_printf(text, "&(cl_ulong){0x%zx}", argument->number);
    else if (argument->form == CLR_UPDATE_OBJECT)
        g_string_append_printf(text, "&(void *){%s}",
                               clr_c_handle(calls, CLR_ROLE_MEMORY, argument->number));
    else if (argument->form == CLR_UPDATE_POINTER && argument->number)
        clr_append_c_pointer(calls, text, argument->number, argument->size);
    else
        g_string_append(text, "NULL");
    g_string_append_c(text, '}');
}

static void append_arguments(struct clr_c_calls *calls, GString *text,
                             const struct clr_stored_update *update, bool are_pointers)
{
    const struct clr_stored_argument *arguments = clr_updated_arguments(update);
    size_t count = 0;

    for (size_t i = 0; i < update->argument_count; i++) {
        if ((arguments[i].form == CLR_UPDATE_POINTER) != are_pointers)
            continue;
        if (count++)
            g_string_append(text, ", ");
        else
            g_string_append_printf(text, ", .arg_%slist = (struct updated_argument[]){",
                                   are_pointers ? "svm_" : "");
        append_argument(calls, text, &arguments[i]);
    }
    if (count)
        g_string_append_printf(text, "}, .num_%sargs = %zu", are_pointers ? "svm_" : "", count);
}

static void append_update(struct clr_c_calls *calls, GString *text,
                          const struct clr_stored_update *update)
{
    static const char *const ranges[] = {"global_work_offset", "global_work_size",
                                         "local_work_size"};

    g_string_append_printf(text, "\n        &(struct update){.command = %s, .work_dim = %u",
                           clr_c_handle(calls, CLR_ROLE_COMMAND_BUFFER, update->command),
                           (unsigned)update->dimensions);
    append_arguments(calls, text, update, false);
    append_arguments(calls, text, update, true);
    for (size_t i = 0; i < CLR_COUNT(ranges); i++)
        if (update->has_range[i])
            g_string_append_printf(text, ", .%s = (size_t[]){%zuU, %zuU, %zuU}", ranges[i],
                                   update->ranges[i][0], update->ranges[i][1],
                                   update->ranges[i][2]);
    g_string_append_c(text, '}');
}

void clr_append_c_updates(struct clr_c_calls *calls, GString *text,
                          const struct clr_call_value *list)
{
    const struct clr_stored_update *update;
    g_autoptr(GString) updates = g_string_new(NULL);
    size_t count = 0;

    for (size_t at = 0; (update = clr_next_update(list->items, list->number, &at)); count++)
        append_update(calls, g_string_append_c(updates, ','), update);
    g_string_append_printf(text, "UPDATE_TYPES(%zu), LIST(const void *%s)", count,
                           count ? updates->str : ", NULL");
    calls->has_updates = true;
}
