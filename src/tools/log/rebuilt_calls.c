#include "tools/log/rebuilt_calls.h"

#include "tools/log/call_values.h"

#include <CL/cl.h>

/* `made` is the role of the record's `id`, if the call makes an object. */
static const struct {
    const char *function;
    enum clr_role made;
} kinds[CLR_KINDS] = {
    [CLR_CONTEXT] = {"clCreateContext", CLR_ROLE_CONTEXT},
    [CLR_QUEUE] = {"clCreateCommandQueue", CLR_ROLE_QUEUE},
    [CLR_BUFFER] = {"clCreateBuffer", CLR_ROLE_MEMORY},
    [CLR_SUB_BUFFER] = {"clCreateSubBuffer", CLR_ROLE_MEMORY},
    [CLR_IMAGE] = {"clCreateImage", CLR_ROLE_MEMORY},
    [CLR_PIPE] = {"clCreatePipe", CLR_ROLE_MEMORY},
    [CLR_ALLOCATION] = {"clSVMAlloc", CLR_ROLE_MEMORY},
    [CLR_SAMPLER] = {"clCreateSampler", CLR_ROLE_SAMPLER},
    [CLR_SOURCE] = {"clCreateProgramWithSource", CLR_ROLE_PROGRAM},
    [CLR_BINARY] = {"clCreateProgramWithBinary", CLR_ROLE_PROGRAM},
    [CLR_SPIRV] = {"clCreateProgramWithIL", CLR_ROLE_PROGRAM},
    [CLR_BUILT_IN] = {"clCreateProgramWithBuiltInKernels", CLR_ROLE_PROGRAM},
    [CLR_LINK] = {"clLinkProgram", CLR_ROLE_PROGRAM},
    [CLR_KERNEL] = {"clCreateKernel", CLR_ROLE_KERNEL},
    [CLR_USER_EVENT] = {"clCreateUserEvent", CLR_ROLE_EVENT},
    [CLR_CONSTANT] = {"clSetProgramSpecializationConstant"},
    [CLR_BUILD] = {"clBuildProgram"},
    [CLR_COMPILE] = {"clCompileProgram"},
    [CLR_BAD_ARGUMENT] = {"clSetKernelArg"},
    [CLR_LAUNCH] = {"clEnqueueNDRangeKernel"},
    [CLR_SET_EVENT] = {"clSetUserEventStatus"},
    [CLR_FLUSH] = {"clFlush"},
    [CLR_FINISH] = {"clFinish"},
    [CLR_WAIT] = {"clWaitForEvents"},
    [CLR_STORE] = {"store"},
    [CLR_LOAD] = {"load"},
};

/* Any other field is a plain number or text. One of the role NOTHING is the recorder's own affair.
 */
static const struct {
    const char *name;
    enum clr_role role;
} field_roles[] = {
    {"queue", CLR_ROLE_QUEUE},        {"context", CLR_ROLE_CONTEXT},
    {"program", CLR_ROLE_PROGRAM},    {"kernel", CLR_ROLE_KERNEL},
    {"parent", CLR_ROLE_MEMORY},      {"event", CLR_ROLE_EVENT},
    {"waits", CLR_ROLE_WAITS},        {"events", CLR_ROLE_WAITS},
    {"devices", CLR_ROLE_DEVICES},    {"device", CLR_ROLE_DEVICE},
    {"headers", CLR_ROLE_PROGRAMS},   {"inputs", CLR_ROLE_PROGRAMS},
    {"flags", CLR_ROLE_MEMORY_FLAGS}, {"properties", CLR_ROLE_QUEUE_FLAGS},
    {"type", CLR_ROLE_ENUM},          {"order", CLR_ROLE_ENUM},
    {"channel_type", CLR_ROLE_ENUM},  {"addressing", CLR_ROLE_ENUM},
    {"filter", CLR_ROLE_ENUM},        {"blocking", CLR_ROLE_BOOL},
    {"normalized", CLR_ROLE_BOOL},    {"outcome", CLR_ROLE_INT},
    {"id", CLR_ROLE_NOTHING},         {"memory", CLR_ROLE_NOTHING},
    {"zeroed", CLR_ROLE_NOTHING},     {"added_options", CLR_ROLE_NOTHING},
    {"relay", CLR_ROLE_NOTHING},      {"relay_offset", CLR_ROLE_NOTHING},
    {"pixel_size", CLR_ROLE_NOTHING}, {"address", CLR_ROLE_NOTHING},
    {"barrier", CLR_ROLE_NOTHING},    {"stands_in", CLR_ROLE_NOTHING},
    {"map", CLR_ROLE_NOTHING},
};

enum storage { BUFFER, RECTANGLE, IMAGE, ALLOCATION };

static enum storage storage_of(const struct clr_object_names *names, const struct clr_place *place,
                               const struct clr_extent *extent)
{
    const struct clr_memory *memory =
        clr_resolver_find(names->resolver, place->memory, CLR_OBJECT_MEMORY);

    if (memory && memory->image.type)
        return IMAGE;
    if (memory && clr_memory_is_allocation(memory))
        return ALLOCATION;
    return extent->size[1] > 1 || extent->size[2] > 1 || place->origin[1] || place->origin[2]
               ? RECTANGLE
               : BUFFER;
}

static const char *copy_function(const struct clr_object_names *names,
                                 const struct clr_copy_record *copy)
{
    static const char *const functions[] = {"clEnqueueCopyBuffer", "clEnqueueCopyBufferRect",
                                            "clEnqueueCopyImage", "clEnqueueSVMMemcpy"};
    enum storage from = storage_of(names, &copy->from, &copy->extent);
    enum storage to = storage_of(names, &copy->to, &copy->extent);

    if ((from == IMAGE) != (to == IMAGE))
        return from == IMAGE ? "clEnqueueCopyImageToBuffer" : "clEnqueueCopyBufferToImage";
    return functions[MAX(from, to)];
}

static const char *release_function(const struct clr_object_names *names, uint64_t id)
{
    static const struct {
        enum clr_object_kind kind;
        const char *function;
    } releases[] = {
        {CLR_OBJECT_MEMORY, "clReleaseMemObject"},   {CLR_OBJECT_SAMPLER, "clReleaseSampler"},
        {CLR_OBJECT_QUEUE, "clReleaseCommandQueue"}, {CLR_OBJECT_EVENT, "clReleaseEvent"},
        {CLR_OBJECT_PROGRAM, "clReleaseProgram"},    {CLR_OBJECT_KERNEL, "clReleaseKernel"}};

    if (storage_of(names, &(struct clr_place){.memory = id}, &(struct clr_extent){0}) == ALLOCATION)
        return "clSVMFree";
    for (size_t i = 0; i < CLR_COUNT(releases); i++)
        if (clr_resolver_find(names->resolver, id, releases[i].kind))
            return releases[i].function;
    return "release";
}

const char *clr_rebuilt_function(const struct clr_object_names *names,
                                 const struct clr_record *record)
{
    static const char *const writes[] = {"clEnqueueWriteBuffer", "clEnqueueWriteBufferRect",
                                         "clEnqueueWriteImage", "clEnqueueSVMMemcpy"};
    static const char *const reads[] = {"clEnqueueReadBuffer", "clEnqueueReadBufferRect",
                                        "clEnqueueReadImage", "clEnqueueSVMMemcpy"};
    static const char *const fills[] = {"clEnqueueFillBuffer", "clEnqueueFillBuffer",
                                        "clEnqueueFillImage", "clEnqueueSVMMemFill"};
    static const char *const maps[] = {"clEnqueueMapBuffer", "clEnqueueMapBuffer",
                                       "clEnqueueMapImage", "clEnqueueSVMMap"};

    switch (record->kind) {
    case CLR_WRITE:
        return writes[storage_of(names, &record->write.to, &record->write.extent)];
    case CLR_READ:
        return reads[storage_of(names, &record->read.from, &record->read.extent)];
    case CLR_FILL:
        return fills[storage_of(names, &record->fill.to, &record->fill.extent)];
    case CLR_MAP:
        return maps[storage_of(names, &record->map.from, &record->map.extent)];
    case CLR_UNMAP:
        return storage_of(names, &record->unmap.to, &record->unmap.extent) == ALLOCATION
                   ? "clEnqueueSVMUnmap"
                   : "clEnqueueUnmapMemObject";
    case CLR_COPY:
        return copy_function(names, &record->copy);
    case CLR_MARKER:
        return record->marker.barrier ? "clEnqueueBarrierWithWaitList"
                                      : "clEnqueueMarkerWithWaitList";
    case CLR_RELEASE:
        return release_function(names, record->release.id);
    default:
        return kinds[record->kind].function;
    }
}

static enum clr_role role_of(const struct clr_record *record, const char *field)
{
    if ((record->kind == CLR_MAP || record->kind == CLR_UNMAP) && strcmp(field, "flags") == 0)
        return CLR_ROLE_MAP_FLAGS;
    for (size_t i = 0; i < CLR_COUNT(field_roles); i++)
        if (strcmp(field_roles[i].name, field) == 0)
            return field_roles[i].role;
    return CLR_ROLE_SIZE;
}

static void put_words(GString *text, struct clr_object_names *names, const struct clr_field *field,
                      const uint64_t *words)
{
    const struct clr_place *place = (const void *)words;

    if (field->size == sizeof(struct clr_extent)) {
        clr_put_numbers(text, words, words[2] > 1 ? 3 : words[1] > 1 ? 2 : 1);
        return;
    }
    clr_put_object(text, names, CLR_ROLE_MEMORY, place->memory);
    if (place->origin[1] || place->origin[2])
        clr_put_numbers(g_string_append_c(text, '+'), place->origin, 3);
    else if (place->origin[0])
        g_string_append_printf(text, "+%zu", place->origin[0]);
    if (place->row_pitch || place->slice_pitch)
        g_string_append_printf(text, " with pitches [%zu, %zu]", place->row_pitch,
                               place->slice_pitch);
}

static void put_field(GString *text, struct clr_object_names *names, const struct clr_field *field,
                      enum clr_role role, const void *value)
{
    const struct clr_numbers *numbers = value;
    const struct clr_payload *payload = value;
    struct clr_call_value converted;

    if (field->encoding == CLR_AS_WORDS) {
        put_words(text, names, field, value);
        return;
    }
    if (field->encoding == CLR_AS_TEXT) {
        clr_put_quoted(text, *(const char *const *)value, strlen(*(const char *const *)value));
        return;
    }
    if (field->encoding == CLR_AS_PAYLOAD &&
        (!payload->bytes || strcmp(field->name, "pattern") != 0)) {
        g_string_append_printf(text, "%zu bytes", payload->size);
        return;
    }
    if (field->encoding == CLR_AS_PAYLOAD)
        converted = clr_bytes_value(payload->bytes, payload->size);
    else if (field->encoding == CLR_AS_NUMBERS)
        converted = clr_list_value(numbers->items, numbers->count);
    else
        converted = clr_number_value(*(const uint64_t *)value);
    clr_put_value(text, names, role, &converted);
}

/* An empty list and an object of 0 are not there, or else an earlier format did not have them. */
static bool is_shown(const struct clr_field *field, enum clr_role role, const void *value)
{
    if (field->encoding == CLR_AS_NUMBERS)
        return ((const struct clr_numbers *)value)->count;
    if (field->encoding == CLR_AS_UINT && clr_role_is_handle(role))
        return *(const uint64_t *)value;
    return role != CLR_ROLE_NOTHING && field->encoding != CLR_AS_TEXTS &&
           field->encoding < CLR_AS_ARGS;
}

static void add_fields(struct clr_fields *fields, struct clr_object_names *names,
                       const struct clr_record *record, const struct clr_schema *schema,
                       const void *owner)
{
    for (const struct clr_field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        enum clr_role role = role_of(record, field->name);
        const void *value = (const char *)owner + field->offset;

        /* A command's event is among its results. */
        if (!is_shown(field, role, value) || value == &record->command.event)
            continue;
        put_field(clr_field_begin(fields, field->name), names, field, role, value);
        clr_field_end(fields);
    }
}

void clr_describe_record(struct clr_log_entry *entry, struct clr_object_names *names,
                         const struct clr_record *record)
{
    enum clr_role made = kinds[record->kind].made;

    if (clr_is_command(record->kind))
        add_fields(&entry->arguments, names, record, clr_command_schema(), &record->command);
    add_fields(&entry->arguments, names, record, clr_record_schema(record->kind), &record->fields);
    if (record->kind == CLR_RELEASE) {
        clr_put_object(clr_field_begin(&entry->arguments, "object"), names, CLR_ROLE_NOTHING,
                       record->release.id);
        clr_field_end(&entry->arguments);
    }
    /* The id is the first field of each kind that makes an object. */
    if (made && !record->status)
        clr_put_object(entry->made, names, made, record->context.id);
}
