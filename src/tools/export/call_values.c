#include "tools/export/call_values.h"

#include "graph/calls/names.h"
#include "tools/export/c_literals.h"

#include <CL/cl.h>

enum { COLOR_BYTES = 16 };

static const struct {
    const char *type, *stem;
} handles[] = {
    [CLR_ROLE_PLATFORM] = {"cl_platform_id", "platform"},
    [CLR_ROLE_DEVICE] = {"cl_device_id", "sub_device"},
    [CLR_ROLE_CONTEXT] = {"cl_context", "context"},
    [CLR_ROLE_QUEUE] = {"cl_command_queue", "queue"},
    [CLR_ROLE_MEMORY] = {"cl_mem", "buffer"},
    [CLR_ROLE_SAMPLER] = {"cl_sampler", "sampler"},
    [CLR_ROLE_PROGRAM] = {"cl_program", "program"},
    [CLR_ROLE_KERNEL] = {"cl_kernel", "kernel"},
    [CLR_ROLE_EVENT] = {"cl_event", "event"},
    [CLR_ROLE_COMMAND_BUFFER] = {"void *", "commands"},
};

struct variable {
    enum clr_role role;
    char name[];
};

const char *clr_c_type(enum clr_role role)
{
    if (clr_role_is_handle(role))
        return handles[role].type;
    if (role == CLR_ROLE_STATUS || role == CLR_ROLE_INT)
        return "cl_int";
    if (clr_role_is_number(role))
        return clr_role_is_narrow(role) ? "cl_uint" : "size_t";
    return role == CLR_ROLE_POINTER || clr_role_is_output(role) ? "void *" : "const void *";
}

const char *clr_c_declare(struct clr_c_calls *calls, uint64_t id, enum clr_role role,
                          const char *stem)
{
    bool is_handle = clr_role_is_handle(role);
    g_autofree char *name =
        clr_emit_declaration(calls->out, is_handle ? handles[role].type : "unsigned char *",
                             stem && *stem ? stem
                             : is_handle   ? handles[role].stem
                                           : "memory");
    struct variable *variable = g_malloc(sizeof *variable + strlen(name) + 1);

    variable->role = role;
    memcpy(variable->name, name, strlen(name) + 1);
    g_hash_table_insert(role == CLR_ROLE_DEVICE ? calls->devices
                        : is_handle             ? calls->names
                                                : calls->regions,
                        GSIZE_TO_POINTER(id), variable);
    return variable->name;
}

static const struct variable *variable_of(const struct clr_c_calls *calls, uint64_t id)
{
    return g_hash_table_lookup(calls->names, GSIZE_TO_POINTER(id));
}

const char *clr_c_type_of(const struct clr_c_calls *calls, uint64_t object)
{
    const struct variable *variable = variable_of(calls, object);

    return clr_c_type(variable ? variable->role : CLR_ROLE_MEMORY);
}

static uint64_t root_device(const struct clr_survey *survey, uint64_t id)
{
    const struct clr_recorded_device *device = clr_survey_device(survey, id);

    for (guint depth = 0; device && device->parent && depth < survey->devices->len; depth++)
        device = clr_survey_device(survey, device->parent);
    return device ? device->id : 0;
}

/* The chosen device stands for that of the first context, and the platform's others for the rest.
 */
static const char *device_name(struct clr_c_calls *calls, uint64_t id)
{
    const struct variable *known = g_hash_table_lookup(calls->devices, GSIZE_TO_POINTER(id));
    const struct clr_survey *survey = calls->survey;
    const char *name;

    if (known)
        return known->name;
    if (!id || root_device(survey, id) != id)
        return "NULL";
    if (!survey->first_device || id == root_device(survey, survey->first_device))
        return "device";
    name = clr_c_declare(calls, id, CLR_ROLE_DEVICE, "device");
    g_string_append_printf(calls->set_up, "    %s = other_device(%u);\n", name,
                           calls->other_devices++);
    return name;
}

const char *clr_c_handle(struct clr_c_calls *calls, enum clr_role role, uint64_t id)
{
    const struct variable *variable = g_hash_table_lookup(
        role == CLR_ROLE_POINTER ? calls->regions : calls->names, GSIZE_TO_POINTER(id));

    if (role == CLR_ROLE_PLATFORM)
        return id && id != CLR_UNKNOWN_ID ? "platform" : "NULL";
    if (role == CLR_ROLE_DEVICE)
        return device_name(calls, id);
    return variable ? variable->name : "NULL";
}

/* The program may have passed a handle of the wrong kind. */
void clr_append_c_handle(struct clr_c_calls *calls, GString *text, enum clr_role role, uint64_t id)
{
    const struct variable *variable = clr_role_is_object(role) ? variable_of(calls, id) : NULL;

    if (variable && variable->role != role)
        g_string_append(text, "(void *)");
    g_string_append(text, clr_c_handle(calls, role, id));
}

static void note_constant(struct clr_c_calls *calls, const char *name, int64_t number)
{
    static const char *const suffixes[] = {"_KHR", "_EXT", "_INTEL", "_NV", "_AMD", "_ARM"};

    for (size_t i = 0; i < CLR_COUNT(suffixes); i++)
        if (!strchr(name, ' ') && g_str_has_suffix(name, suffixes[i]))
            g_hash_table_insert(calls->constants, g_strdup(name), (void *)(intptr_t)number);
}

void clr_append_c_number(struct clr_c_calls *calls, GString *text, enum clr_role role,
                         uint64_t number)
{
    size_t start = text->len;

    clr_append_number(text, role, number);
    note_constant(calls, text->str + start,
                  role == CLR_ROLE_STATUS ? (int32_t)number : (int64_t)number);
}

void clr_append_c_item(struct clr_c_calls *calls, GString *text, enum clr_role role, uint64_t item)
{
    if (clr_role_is_handle(role))
        clr_append_c_handle(calls, text, role, item);
    else
        clr_append_c_number(calls, text, role, item);
}

/* C has no empty arrays. */
void clr_append_c_list(struct clr_c_calls *calls, GString *text, enum clr_role role,
                       const struct clr_call_value *list)
{
    if (!clr_value_length(list)) {
        g_string_append(text, "new_list(NULL, 0)");
        return;
    }
    if (role == CLR_ROLE_SIZE)
        g_string_append(text, "SIZES(");
    else
        g_string_append_printf(text, "LIST(%s, ", clr_c_type(role));
    for (size_t i = 0; i < list->number; i++) {
        g_string_append(text, i ? ", " : "");
        clr_append_c_item(calls, text, role, list->items[i]);
    }
    g_string_append_c(text, ')');
}

void clr_append_c_pointer(struct clr_c_calls *calls, GString *text, uint64_t region,
                          uint64_t offset)
{
    const struct variable *variable = g_hash_table_lookup(calls->regions, GSIZE_TO_POINTER(region));

    if (variable)
        g_string_append(text, variable->name);
    else
        g_string_append(text, "unused_memory()");
    if (offset)
        g_string_append_printf(text, " + %zu", offset % INT64_MAX);
}

static void append_pointers(struct clr_c_calls *calls, GString *text,
                            const struct clr_call_value *list, bool is_constant)
{
    if (list->number < 2) {
        g_string_append(text, "new_list(NULL, 0)");
        return;
    }
    g_string_append_printf(text, "LIST(%svoid *", is_constant ? "const " : "");
    for (size_t i = 0; i + 1 < list->number; i += 2) {
        g_string_append(text, ", ");
        if (list->items[i] || list->items[i + 1])
            clr_append_c_pointer(calls, text, list->items[i], list->items[i + 1]);
        else
            g_string_append(text, "NULL");
    }
    g_string_append_c(text, ')');
}

static enum clr_role role_of_property(uint64_t key)
{
    if (key == CL_QUEUE_PROPERTIES)
        return CLR_ROLE_QUEUE_FLAGS;
    if (key == CL_CONTEXT_PLATFORM)
        return CLR_ROLE_PLATFORM;
    return key == CL_SAMPLER_ADDRESSING_MODE || key == CL_SAMPLER_FILTER_MODE ? CLR_ROLE_ENUM
                                                                              : CLR_ROLE_SIZE;
}

static void append_properties(struct clr_c_calls *calls, GString *text, enum clr_role role,
                              const struct clr_call_value *list)
{
    const char *type = role == CLR_ROLE_CONTEXT_PROPERTIES ? "cl_context_properties"
                       : role == CLR_ROLE_PARTITION        ? "cl_device_partition_property"
                                                           : "cl_ulong";

    g_string_append_printf(text, "LIST(%s, ", type);
    for (size_t i = 0; i < list->number; i++) {
        bool is_key = role == CLR_ROLE_PARTITION ? !i : i % 2 == 0;
        enum clr_role own = is_key ? CLR_ROLE_ENUM : role_of_property(list->items[i - 1]);

        if (own == CLR_ROLE_PLATFORM)
            g_string_append_printf(text, "(%s)", type);
        clr_append_c_item(calls, text, own, list->items[i]);
        g_string_append(text, ", ");
    }
    /* A list of counts has an end of its own. */
    g_string_append(text, role == CLR_ROLE_PARTITION &&
                                  clr_value_item(list, 0) == CL_DEVICE_PARTITION_BY_COUNTS
                              ? "CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0)"
                              : "0)");
}

static void append_pair(struct clr_c_calls *calls, GString *text, const char *type,
                        enum clr_role role, const struct clr_call_value *list)
{
    g_string_append_printf(text, "LIST(%s, {", type);
    clr_append_c_number(calls, text, role, clr_value_item(list, 0));
    g_string_append(text, ", ");
    clr_append_c_number(calls, text, role, clr_value_item(list, 1));
    g_string_append(text, "})");
}

static void append_shape(struct clr_c_calls *calls, GString *text,
                         const struct clr_call_value *list)
{
    static const char *const members[CLR_IMAGE_SHAPE_WORDS] = {
        "image_type",      "image_width",       "image_height",   "image_depth", "image_array_size",
        "image_row_pitch", "image_slice_pitch", "num_mip_levels", "num_samples", "buffer"};

    g_string_append(text, "\n        LIST(cl_image_desc, {");
    for (size_t i = 0; i < CLR_COUNT(members); i++) {
        if (i && !clr_value_item(list, i))
            continue;
        g_string_append_printf(text, "%s.%s = ", i ? ", " : "", members[i]);
        clr_append_c_item(calls, text,
                          !i                            ? CLR_ROLE_ENUM
                          : i == CLR_COUNT(members) - 1 ? CLR_ROLE_MEMORY
                                                        : CLR_ROLE_SIZE,
                          clr_value_item(list, i));
    }
    g_string_append(text, "})");
}

static void append_bytes(const struct clr_c_calls *calls, GString *text, const void *bytes,
                         size_t size)
{
    bool may_point = calls->survey->has_pointers && size >= sizeof(void *);
    uint64_t number = 0;

    g_string_append(text, may_point ? "relocate(" : "");
    if (size == sizeof(cl_uint) || size == sizeof(cl_ulong)) {
        memcpy(&number, bytes, size);
        g_string_append_printf(text, number < CLR_PAGE ? "LIST(%s, %zu)" : "LIST(%s, 0x%zx)",
                               size == sizeof(cl_uint) ? "cl_uint" : "cl_ulong", number);
    } else if (size) {
        g_autofree char *items = clr_c_bytes(bytes, size);

        g_string_append_printf(text, "LIST(cl_uchar, %s)", items);
    } else {
        g_string_append(text, "new_list(NULL, 0)");
    }
    if (may_point)
        g_string_append_printf(text, ", %zu)", size);
}

static void append_texts(GString *text, const struct clr_call_value *value, bool is_list)
{
    const char *bytes = value->bytes;
    size_t at = 0;

    g_string_append(text, is_list ? "LIST(const char *, " : "");
    do {
        g_autofree char *own = g_strndup(value->number ? bytes + at : "", value->number - at);
        g_autofree char *string = clr_c_string(own);

        g_string_append_printf(text, "%s%s", at ? ", " : "", string);
        at += strlen(own) + 1;
    } while (is_list && at < value->number);
    g_string_append(text, is_list ? ")" : "");
}

char *clr_sync_point_key(const struct clr_call *call, uint64_t number)
{
    return g_strdup_printf("%zu %zu", call->values[0].number, number);
}

static void append_sync_points(struct clr_c_calls *calls, GString *text,
                               const struct clr_call *call, const struct clr_call_value *list)
{
    g_string_append(text, list->number ? "LIST(cl_uint" : "new_list(NULL, 0");
    for (size_t i = 0; i < list->number; i++) {
        g_autofree char *key = clr_sync_point_key(call, list->items[i]);
        const char *name = g_hash_table_lookup(calls->sync_points, key);

        if (name)
            g_string_append_printf(text, ", %s", name);
        else
            g_string_append_printf(text, ", %u", (unsigned)list->items[i]);
    }
    g_string_append_c(text, ')');
}

bool clr_append_c_given_list(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                             size_t index)
{
    static const unsigned char items[] = {
        [CLR_ROLE_DEVICES] = CLR_ROLE_DEVICE,  [CLR_ROLE_QUEUES] = CLR_ROLE_QUEUE,
        [CLR_ROLE_MEMORIES] = CLR_ROLE_MEMORY, [CLR_ROLE_PROGRAMS] = CLR_ROLE_PROGRAM,
        [CLR_ROLE_WAITS] = CLR_ROLE_EVENT,     [CLR_ROLE_SIZES] = CLR_ROLE_SIZE,
        [CLR_ROLE_RANGE] = CLR_ROLE_SIZE,      [CLR_ROLE_TRIPLE] = CLR_ROLE_SIZE,
        [CLR_ROLE_HOST_ORIGIN] = CLR_ROLE_SIZE};
    const struct clr_call_value *list = &call->values[index];
    enum clr_role role = call->function->roles[index];

    if (role < CLR_COUNT(items) && items[role])
        clr_append_c_list(calls, text, items[role], list);
    else if (role >= CLR_ROLE_PROPERTIES && role <= CLR_ROLE_LATER_PROPERTIES)
        append_properties(calls, text, role, list);
    else if (role == CLR_ROLE_REGION)
        append_pair(calls, text, "cl_buffer_region", CLR_ROLE_SIZE, list);
    else if (role == CLR_ROLE_FORMAT)
        append_pair(calls, text, "cl_image_format", CLR_ROLE_ENUM, list);
    else if (role == CLR_ROLE_IMAGE_SHAPE)
        append_shape(calls, text, list);
    else if (role == CLR_ROLE_SYNC_POINTS)
        append_sync_points(calls, text, call, list);
    else if (role == CLR_ROLE_POINTER)
        clr_append_c_pointer(calls, text, clr_value_item(list, 0), clr_value_item(list, 1));
    else if (role == CLR_ROLE_POINTERS || role == CLR_ROLE_EXEC_INFO)
        append_pointers(calls, text, list, call->function->roles[index + 1] == CLR_ROLE_SIZES);
    else if (role == CLR_ROLE_ARGUMENT)
        g_string_append_printf(text, "LIST(void *, %s)",
                               clr_c_handle(calls, CLR_ROLE_MEMORY, clr_value_item(list, 0)));
    else
        return false;
    return true;
}

bool clr_append_c_given_bytes(struct clr_c_calls *calls, GString *text, enum clr_role role,
                              const struct clr_call_value *value)
{
    unsigned char color[COLOR_BYTES] = {0};

    if (role == CLR_ROLE_TEXT || role == CLR_ROLE_TEXTS)
        append_texts(text, value, role == CLR_ROLE_TEXTS);
    else if (role == CLR_ROLE_COLOR)
        append_bytes(calls, text, memcpy(color, value->bytes, MIN(value->number, sizeof color)),
                     sizeof color);
    else if (role >= CLR_ROLE_DATA && role <= CLR_ROLE_EXEC_INFO)
        append_bytes(calls, text, value->bytes, value->number);
    else
        return false;
    return true;
}
