#include "graph/write/objects_to_records.h"

#include <CL/cl.h>

void clr_object_writer_init(struct clr_object_writer *objects, struct clr_rewriter *rewriter,
                            const struct clr_header *header)
{
    *objects = (struct clr_object_writer){rewriter,
                                          g_hash_table_new_full(NULL, NULL, clr_unref, NULL), 1, 1};
    clr_object_writer_add(objects,
                          (struct clr_record){CLR_CONTEXT, .context = {.id = 1,
                                                                       .platform = header->platform,
                                                                       .device = header->device,
                                                                       .driver = header->driver,
                                                                       .zeroed = header->zeroed}});
}

void clr_object_writer_clear(struct clr_object_writer *objects)
{
    clr_rewriter_free(objects->rewriter);
    g_hash_table_unref(objects->ids);
}

void clr_object_writer_add(struct clr_object_writer *objects, struct clr_record record)
{
    if (!objects->failure.code)
        clr_rewriter_add(objects->rewriter, &record, &objects->failure);
}

uint64_t clr_object_writer_find(const struct clr_object_writer *objects, const void *object)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(objects->ids, object));
}

void clr_object_writer_forget(struct clr_object_writer *objects, const void *object)
{
    g_hash_table_remove(objects->ids, object);
}

static struct clr_record memory_record(struct clr_object_writer *objects,
                                       const struct clr_memory *memory, uint64_t id)
{
    uint64_t parent = clr_object_writer_enter(objects, memory->parent);
    uint64_t flags = memory->flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    struct clr_record record = {CLR_BUFFER, .buffer = {id, objects->context, flags, memory->size}};

    if (memory->image.type) {
        record = (struct clr_record){CLR_IMAGE, .image = memory->image};
        record.image.id = id;
        record.image.context = objects->context;
        record.image.flags = flags;
        record.image.parent = parent;
    } else if (memory->pipe.id) {
        record =
            (struct clr_record){CLR_PIPE, .pipe = {id, objects->context, memory->flags,
                                                   memory->pipe.packet_size, memory->pipe.packets}};
    } else if (memory->parent) {
        record = (struct clr_record){
            CLR_SUB_BUFFER, .sub_buffer = {id, parent, flags,
                                           memory->offset - memory->parent->offset, memory->size}};
    } else if (clr_memory_is_allocation(memory)) {
        record =
            (struct clr_record){CLR_ALLOCATION, .allocation = {id, objects->context, memory->flags,
                                                               memory->size, memory->offset}};
    }
    return record;
}

static struct clr_payload payload_of(GBytes *bytes)
{
    return (struct clr_payload){g_bytes_get_size(bytes), g_bytes_get_data(bytes, NULL)};
}

static void add_program(struct clr_object_writer *objects, const struct clr_program *program,
                        uint64_t id)
{
    static const enum clr_kind kinds[] = {[CLR_FORM_SOURCE] = CLR_SOURCE,
                                          [CLR_FORM_BINARY] = CLR_BINARY,
                                          [CLR_FORM_SPIRV] = CLR_SPIRV,
                                          [CLR_FORM_BUILT_IN] = CLR_BUILT_IN};
    size_t count = program->inputs ? program->inputs->len : 0;
    g_autofree uint64_t *inputs = g_new(uint64_t, count);
    g_autoptr(GList) constants =
        program->constants ? g_hash_table_get_keys(program->constants) : NULL;

    for (size_t i = 0; i < count; i++)
        inputs[i] = clr_object_writer_enter(objects, program->inputs->pdata[i]);
    if (program->form == CLR_FORM_LINKED) {
        clr_object_writer_add(
            objects,
            (struct clr_record){CLR_LINK,
                                .link = {id, objects->context, program->options, {count, inputs}}});
        return;
    }
    /* The four kinds have the same fields. */
    clr_object_writer_add(
        objects, (struct clr_record){kinds[program->form],
                                     .source = {id, objects->context, payload_of(program->code)}});
    for (const GList *link = constants; link; link = link->next)
        clr_object_writer_add(
            objects,
            (struct clr_record){CLR_CONSTANT, .constant = {id, GPOINTER_TO_SIZE(link->data),
                                                           payload_of(g_hash_table_lookup(
                                                               program->constants, link->data))}});
    if (program->step == CLR_STEP_BUILD)
        clr_object_writer_add(objects,
                              (struct clr_record){CLR_BUILD, .build = {id, program->options, ""}});
    else if (program->step == CLR_STEP_COMPILE)
        clr_object_writer_add(
            objects,
            (struct clr_record){CLR_COMPILE, .compile = {id,
                                                         program->options,
                                                         "",
                                                         {0},
                                                         {count, inputs},
                                                         {count, (void *)program->header_names}}});
}

uint64_t clr_object_writer_enter(struct clr_object_writer *objects, void *object)
{
    const struct clr_object *base = object;
    const struct clr_kernel *kernel = object;
    const struct clr_queue *queue = object;
    const struct clr_sampler *sampler = object;
    uint64_t id = clr_object_writer_find(objects, object);

    if (id || !object)
        return id;
    id = ++objects->last_id;
    g_hash_table_insert(objects->ids, clr_ref(object), GSIZE_TO_POINTER(id));
    if (base->kind == CLR_OBJECT_MEMORY)
        clr_object_writer_add(objects, memory_record(objects, object, id));
    else if (base->kind == CLR_OBJECT_PROGRAM)
        add_program(objects, object, id);
    else if (base->kind == CLR_OBJECT_KERNEL)
        clr_object_writer_add(
            objects, (struct clr_record){
                         CLR_KERNEL, .kernel = {id,
                                                clr_object_writer_enter(objects, kernel->program),
                                                kernel->name,
                                                {kernel->count, kernel->params}}});
    else if (base->kind == CLR_OBJECT_QUEUE)
        clr_object_writer_add(
            objects,
            (struct clr_record){CLR_QUEUE, .queue = {id, objects->context, queue->properties}});
    else if (base->kind == CLR_OBJECT_SAMPLER)
        clr_object_writer_add(
            objects,
            (struct clr_record){
                CLR_SAMPLER, .sampler = {id, objects->context, sampler->settings.normalized,
                                         sampler->settings.addressing, sampler->settings.filter}});
    if (base->kind == CLR_OBJECT_QUEUE && queue->properties & CL_QUEUE_ON_DEVICE)
        objects->device_queue = id;
    return id;
}
