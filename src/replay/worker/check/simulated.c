/* The rules that need Oclgrind: one replay, with a wait after each launch, so that each error that
 * it logs belongs to a known launch. */
#include "graph/source/source.h"
#include "replay/engine/memory.h"
#include "replay/engine/playback.h"
#include "replay/worker/check/rules.h"
#include "replay/worker/check/simulated_findings.h"
#include "replay/worker/simulator_log.h"

#define PROBE_KERNEL "clr_address_of"

struct simulation {
    struct clr_inspection *inspection;
    struct clr_executor *executor;
    bool stops_at_first;
    struct clr_kernel *probe;
    struct clr_object_table *addresses; /* It has each buffer's address in Oclgrind, or 0. */

    /* These are of the latest launch. */
    struct clr_op *op;
    GArray *argument_addresses;
    bool has_read_invalid;

    bool has_fault;
    char *gave_up; /* This says why Oclgrind has. */
};

/* Whether both are the same store of a constant, as in "store i32 1, i32 addrspace(1)* %5". */
static bool store_one_constant(const struct clr_oclgrind_place *places)
{
    const char *first = places[0].instruction;
    size_t length = strcspn(first, ",%@");

    return g_str_has_prefix(first, "store ") && first[length] == ',' &&
           strncmp(first, places[1].instruction, length + 1) == 0;
}

static bool takes_image(const struct clr_op *op)
{
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        if (memory->image.type)
            return true;
    return false;
}

static bool is_false_alarm(const struct simulation *simulation,
                           const struct clr_oclgrind_error *error)
{
    static const char *const vectors_of_three[] = {"char3", "short3", "int3",    "long3",
                                                   "half3", "float3", "double3", NULL};

    /* Many work-items raise a flag so, and no device makes anything else of it. */
    if (error->kind == CLR_OCLGRIND_RACE)
        return store_one_constant(error->places);
    if (error->kind != CLR_OCLGRIND_UNINITIALISED)
        return false;
    /* This is the copy of a struct, in which Oclgrind looks at a fourth lane too. */
    if (strstr(error->text, "written to private") &&
        clr_source_mentions(simulation->op->launch.kernel->program, vectors_of_three))
        return true;
    /* Oclgrind takes for uninitialised what an invalid read gives, and at random what an image
     * does. A copy in local memory stays marked, so a real use of that is still found. */
    return simulation->has_read_invalid || takes_image(simulation->op) ||
           strstr(error->text, "written to local");
}

static void take_error(void *context, const struct clr_oclgrind_error *error)
{
    struct simulation *simulation = context;

    if (!simulation->op || simulation->gave_up || is_false_alarm(simulation, error) ||
        (simulation->has_fault && simulation->stops_at_first))
        return;
    if (error->kind == CLR_OCLGRIND_GIVES_UP) {
        simulation->gave_up = g_strdup(error->text);
        return;
    }
    simulation->has_fault = true;
    simulation->has_read_invalid |= g_str_has_prefix(error->text, "Invalid read of size");
    clr_report_simulated(simulation->inspection, &simulation->op->launch,
                         (const uint64_t *)(void *)simulation->argument_addresses->data, error);
}

static struct clr_kernel *new_probe(void)
{
    struct clr_param params[] = {{.name = "", .type = ""}, {.name = "", .type = ""}};
    struct clr_program *program = clr_program_variant(
        &(struct clr_program){.options = (char[]){""}},
        g_strdup("__kernel void " PROBE_KERNEL "(__global char *buffer, __global ulong *address)\n"
                 "{ *address = (size_t)buffer; }\n"));
    struct clr_kernel *kernel =
        clr_kernel_new(0, program, PROBE_KERNEL, (struct clr_params){CLR_COUNT(params), params});

    clr_unref(program);
    return kernel;
}

/* Oclgrind names memory only by its address, which a kernel can tell. */
static int probe_address(struct simulation *simulation, struct clr_memory *memory,
                         uint64_t *address, struct clr_error *err)
{
    struct clr_memory *answer = clr_buffer_new(0, sizeof *address, 0);
    struct clr_value arguments[] = {{.kind = CLR_VALUE_MEMORY, .memory = memory, .changed = true},
                                    {.kind = CLR_VALUE_MEMORY, .memory = answer, .changed = true}};
    struct clr_op op = {.kind = CLR_OP_LAUNCH,
                        .launch = {.args = arguments, .range = {.dimensions = 1, .global = {1}}}};
    g_autofree void *bytes = NULL;

    if (!simulation->probe)
        simulation->probe = new_probe();
    op.launch.kernel = simulation->probe;
    if (clr_execute(simulation->executor, &op, err) == 0)
        bytes = clr_executor_fetch(simulation->executor, answer, err);
    if (bytes)
        memcpy(address, bytes, sizeof *address);
    clr_unref(answer);
    return bytes ? 0 : -1;
}

/* With each store of the host's, Oclgrind forgets that the rest of the buffer was initialised, so
 * any fill, copy or partial upload would raise false alarms. A map for writing marks it all. What
 * kernels read of unwritten buffers is for the rule uninitialized-read. */
static int mark_initialised(struct simulation *simulation, struct clr_memory *owner,
                            struct clr_error *err)
{
    struct clr_executor *executor = simulation->executor;
    /* The executor makes and fills a buffer at its first use. */
    g_autofree void *first = clr_executor_fetch_part(executor, clr_side_at(owner, 0),
                                                     (struct clr_extent){.size = {1, 1, 1}}, err);
    g_autoptr(GBytes) mapped =
        first ? clr_mapped_bytes(simulation->inspection->device,
                                 clr_executor_storage(executor, owner)->handle, CL_MAP_WRITE,
                                 (struct clr_span){0, owner->size})
              : NULL;

    if (first && !mapped)
        return clr_fail(err, CLR_CANNOT_RUN, "Oclgrind cannot map a buffer of %zu bytes",
                        owner->size);
    return first ? 0 : -1;
}

static int prepare_argument(struct simulation *simulation, const struct clr_value *value,
                            uint64_t *address, struct clr_error *err)
{
    struct clr_memory *memory = value->kind == CLR_VALUE_MEMORY ? value->memory : NULL;
    uint64_t *known;

    *address = 0;
    if (!memory || memory->image.type || memory->pipe.id)
        return 0;
    known = clr_entry_of(simulation->addresses, memory);
    if (!*known && !simulation->stops_at_first && probe_address(simulation, memory, known, err) < 0)
        return -1;
    *address = *known;
    return mark_initialised(simulation, clr_memory_owner(memory), err);
}

static enum clr_op_choice before_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct simulation *simulation = context;
    GArray *addresses = simulation->argument_addresses;

    if (!clr_launch_of(op))
        return CLR_RUN_OP;
    g_array_set_size(addresses, (guint)clr_op_argument_count(op));
    for (guint i = 0; i < addresses->len; i++)
        if (prepare_argument(simulation, &op->launch.args[i],
                             &g_array_index(addresses, uint64_t, i), err) < 0)
            return CLR_ABORT_PLAY;
    g_clear_pointer(&simulation->op, clr_op_free);
    simulation->op = clr_op_copy(op);
    simulation->has_read_invalid = false;
    clr_simulator_log_listen((struct clr_simulator_listener){take_error, simulation});
    return CLR_RUN_OP;
}

static int after_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct simulation *simulation = context;

    if (!clr_launch_of(op))
        return 0;
    clr_simulator_log_listen((struct clr_simulator_listener){0});
    if (simulation->gave_up)
        return clr_fail(err, CLR_CANNOT_RUN, "Oclgrind cannot simulate launch %zu (kernel %s): %s",
                        op->launch.number, op->launch.kernel->name, simulation->gave_up);
    if (simulation->has_fault && simulation->stops_at_first)
        return clr_fail(err, CLR_FAILED, "launch %zu has a fault", op->launch.number);
    return 0;
}

int clr_inspect_simulated(struct clr_inspection *inspection, struct clr_filter patches,
                          bool stops_at_first, struct clr_error *err)
{
    struct simulation simulation = {
        .inspection = inspection,
        .executor = clr_executor_new(inspection->device, inspection->reader, 0),
        .stops_at_first = stops_at_first,
        .addresses = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(uint64_t), NULL),
        .argument_addresses = g_array_new(false, true, sizeof(uint64_t))};
    struct clr_playback playback = {.executor = simulation.executor,
                                    .ops = inspection->ops,
                                    .patches = patches,
                                    .before = before_op,
                                    .after = after_op,
                                    .context = &simulation};
    int status;

    clr_executor_be_careful(simulation.executor, true);
    status = clr_play(&playback, err);
    clr_simulator_log_listen((struct clr_simulator_listener){0});
    clr_executor_free(simulation.executor);
    clr_object_table_free(simulation.addresses);
    g_array_unref(simulation.argument_addresses);
    g_clear_pointer(&simulation.op, clr_op_free);
    clr_unref(simulation.probe);
    g_free(simulation.gave_up);
    return status;
}
