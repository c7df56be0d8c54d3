/* Drivers differ in when they call back: inside the call that ends a command, or later on a thread
 * of their own. A callback that had to keep its recorded turn could therefore seldom run where the
 * driver calls it. So each one also gets the last step of other threads that it needs, and may run
 * at any time after that, as the program's own could. */
#include "tools/export/c_threads.h"

#include "graph/calls/expectations.h"
#include "tools/export/c_program.h"

struct step {
    struct thread *thread;
    uint64_t order, number;
    unsigned takes_turn;    /* It is 0 if the step is in the same turn as its thread's last. */
    const char *head_start; /* It is NULL unless other threads go on during its call. */
    bool may_call_back;     /* A callback that needs this step can run inside it. */
    GString *before, *text, *after;
};

struct thread {
    char *name;
    GPtrArray *steps;
    struct clr_call *open_call;
    bool has_left;

    /* The rest is for a run of a callback. */
    const struct callback *callback;
    struct thread *next_run;
    unsigned first_turn;
    char *queue;
    struct step *needs;
    bool fills_memory; /* That takes a wait, which must not hold up a thread of the driver. */
};

struct callback {
    unsigned number, runs;
    uint64_t order; /* This is that of the step which sets it. */
    bool is_destructor;
    struct thread *last_run;
};

struct clr_c_threads {
    bool is_observer;
    GPtrArray *all; /* The main thread is the first. */
    GHashTable *by_id, *callbacks;
    struct thread *holder; /* It has the turn. */
    uint64_t caller;       /* This is the id of the thread that made the latest call. */
    struct step *latest;
    struct step *first_unmap; /* It is NULL unless all steps from this one on are unmaps. */
    GHashTable *maps;         /* This set has the ids of the regions that are maps. */
    GPtrArray *waiting;       /* These steps are for the thread that acts next. */
    unsigned turns, own_threads;
    uint64_t steps;

    /* A callback cannot pass the latest step that changed or awaited the device's work, nor the
     * latest that used one of its objects. */
    struct step *last_effect;
    GHashTable *last_uses;
};

static void free_step(void *pointer)
{
    struct step *step = pointer;
    GString *texts[] = {step->before, step->text, step->after};

    for (size_t i = 0; i < CLR_COUNT(texts); i++)
        if (texts[i])
            g_string_free(texts[i], true);
    g_free(step);
}

static void free_thread(void *pointer)
{
    struct thread *thread = pointer;

    g_free(thread->name);
    g_free(thread->queue);
    g_ptr_array_unref(thread->steps);
    g_clear_pointer(&thread->open_call, clr_call_unref);
    g_free(thread);
}

static struct thread *new_thread(struct clr_c_threads *threads, char *name)
{
    struct thread *thread = g_new(struct thread, 1);

    *thread = (struct thread){.name = name, .steps = g_ptr_array_new_with_free_func(free_step)};
    g_ptr_array_add(threads->all, thread);
    return thread;
}

struct clr_c_threads *clr_c_threads_new(bool is_observer)
{
    struct clr_c_threads *threads = g_new(struct clr_c_threads, 1);

    *threads = (struct clr_c_threads){.is_observer = is_observer,
                                      .all = g_ptr_array_new_with_free_func(free_thread),
                                      .by_id = g_hash_table_new(NULL, NULL),
                                      .callbacks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                      .waiting = g_ptr_array_new_with_free_func(free_step),
                                      .maps = g_hash_table_new(NULL, NULL),
                                      .turns = 1,
                                      .last_uses = g_hash_table_new(NULL, NULL)};
    threads->holder = new_thread(threads, g_strdup("run"));
    return threads;
}

void clr_c_threads_free(struct clr_c_threads *threads)
{
    if (!threads)
        return;
    g_ptr_array_unref(threads->all);
    g_ptr_array_unref(threads->waiting);
    g_hash_table_unref(threads->by_id);
    g_hash_table_unref(threads->maps);
    g_hash_table_unref(threads->callbacks);
    g_hash_table_unref(threads->last_uses);
    g_free(threads);
}

static GString *text_at(GString **place)
{
    return *place ? *place : (*place = g_string_new(NULL));
}

static struct thread *find_thread(const struct clr_c_threads *threads, uint64_t id)
{
    struct thread *thread = g_hash_table_lookup(threads->by_id, GSIZE_TO_POINTER(id));

    return thread && !thread->has_left ? thread : NULL;
}

/* A new thread is started just before its first turn. */
static struct thread *thread_of(struct clr_c_threads *threads, uint64_t id)
{
    struct thread *thread = find_thread(threads, id);

    if (thread)
        return thread;
    if (!threads->own_threads++) {
        thread = threads->all->pdata[0];
    } else {
        thread = new_thread(threads, g_strdup_printf("thread_%u", threads->own_threads));
        g_string_append_printf(text_at(&threads->latest->before), "    start_thread(%s);\n",
                               thread->name);
    }
    g_hash_table_insert(threads->by_id, GSIZE_TO_POINTER(id), thread);
    return thread;
}

static struct callback *callback_of(struct clr_c_threads *threads, uint64_t id)
{
    struct callback *callback = g_hash_table_lookup(threads->callbacks, GSIZE_TO_POINTER(id));

    if (callback)
        return callback;
    callback = g_new0(struct callback, 1);
    callback->number = g_hash_table_size(threads->callbacks) + 1;
    g_hash_table_insert(threads->callbacks, GSIZE_TO_POINTER(id), callback);
    return callback;
}

char *clr_c_threads_callback(struct clr_c_threads *threads, uint64_t id)
{
    return g_strdup_printf("callback_%u", callback_of(threads, id)->number);
}

static void need(struct step *step, struct step *earlier)
{
    struct thread *thread = step->thread;

    if (thread->callback && earlier && earlier->thread != thread &&
        earlier->order > (thread->needs ? thread->needs->order : thread->callback->order))
        thread->needs = earlier;
}

static void note_effect(struct clr_c_threads *threads, struct step *step)
{
    need(step, threads->last_effect);
    threads->last_effect = step;
}

static struct step *append(struct clr_c_threads *threads, struct thread *thread, struct step *step)
{
    step->thread = thread;
    step->order = ++threads->steps;
    if (thread != threads->holder)
        step->takes_turn = ++threads->turns;
    g_ptr_array_add(thread->steps, step);
    threads->holder = thread;
    threads->first_unmap = NULL;
    return threads->latest = step;
}

static void append_waiting(struct clr_c_threads *threads, struct thread *thread)
{
    gsize count;
    g_autofree void **steps = g_ptr_array_steal(threads->waiting, &count);

    for (gsize i = 0; i < count; i++)
        note_effect(threads, append(threads, thread, steps[i]));
}

static struct step *new_step(struct clr_c_threads *threads, struct thread *thread)
{
    append_waiting(threads, thread);
    return append(threads, thread, g_new0(struct step, 1));
}

struct use {
    struct clr_c_threads *threads;
    struct step *step;
    bool is_release; /* Whatever still holds the object may use it before this as well as after. */
};

static void note_use(void *context, uint64_t id)
{
    const struct use *use = context;

    need(use->step, g_hash_table_lookup(use->threads->last_uses, GSIZE_TO_POINTER(id)));
    if (id && !use->is_release)
        g_hash_table_insert(use->threads->last_uses, GSIZE_TO_POINTER(id), use->step);
}

static bool only_waits(const struct clr_call *call)
{
    return call->function->effect == CLR_FINISHES || call->function->effect == CLR_WAITS;
}

static bool counts_references(const struct clr_call *call)
{
    return call->function->effect == CLR_RETAINS || call->function->effect == CLR_RELEASES;
}

static void note_call(struct clr_c_threads *threads, struct step *step, const struct clr_call *call,
                      bool has_returned)
{
    const struct clr_function *function = call->function;
    struct use use = {threads, step, function->effect == CLR_RELEASES};
    bool only_looks =
        function->effect == CLR_ASKS && !(has_returned && clr_call_saw_completion(call));

    step->thread->fills_memory |= clr_c_call_needs_fill(call);
    clr_call_visit_ids(call, note_use, &use);
    note_use(&use, call->made);
    note_use(&use, call->event);
    /* Any object but an event can be in use without being named, as a kernel's argument is. */
    if (!counts_references(call) || function->roles[0] != CLR_ROLE_EVENT)
        need(step, threads->last_effect);
    if (!counts_references(call) && !only_looks && function->result != CLR_ROLE_EVENT &&
        (has_returned || !only_waits(call)))
        threads->last_effect = step;
}

static void note_callback(struct clr_c_threads *threads, const struct step *step,
                          const struct clr_call *call)
{
    for (size_t i = 0; i < clr_parameter_count(call->function); i++) {
        enum clr_role role = call->function->roles[i];
        struct callback *callback;

        if (!clr_role_is_callback(role) || clr_value_is_null(&call->values[i]))
            continue;
        callback = callback_of(threads, call->values[i].number);
        callback->order = step->order;
        callback->is_destructor =
            role == CLR_ROLE_OBJECT_CALLBACK && call->function->effect != CLR_BUILDS;
    }
}

GString *clr_c_threads_begin_call(struct clr_c_threads *threads, const struct clr_action *action,
                                  uint64_t number)
{
    struct thread *thread = thread_of(threads, action->thread);
    struct step *first_unmap = threads->waiting->len ? NULL : threads->first_unmap;
    struct step *step = new_step(threads, thread);
    struct clr_call *call = action->call;
    bool has_returned = !action->returns_later;

    threads->caller = action->thread;
    step->number = number;
    step->may_call_back = call->function->effect == CLR_SETS_EVENT;
    note_call(threads, step, call, has_returned);
    note_callback(threads, step, call);
    if (call->function->result == CLR_ROLE_POINTER && clr_function_enqueues(call->function))
        g_hash_table_add(threads->maps, GSIZE_TO_POINTER(call->made));
    if (clr_call_is_unmap(call))
        threads->first_unmap = first_unmap && !step->takes_turn ? first_unmap : step;
    if (!has_returned) {
        step->head_start = only_waits(call) ? "AT_ONCE" : "HEAD_START";
        g_clear_pointer(&thread->open_call, clr_call_unref);
        thread->open_call = clr_call_ref(call);
    }
    return text_at(&step->text);
}

/* A trace has a map's stores at its unmap. Loading their file between two unmaps would give the
 * driver time that the program did not, and hide a race of its own. */
void clr_c_threads_add(struct clr_c_threads *threads, const struct clr_action *action,
                       uint64_t number, const char *statements)
{
    struct thread *holder = threads->holder;
    bool prepares_a_call = action->kind == CLR_ACTION_ALLOCATE || action->kind == CLR_ACTION_STORE;
    struct step *step;

    if (action->kind == CLR_ACTION_STORE && threads->first_unmap && !threads->waiting->len &&
        action->origin == threads->caller && !holder->open_call &&
        g_hash_table_contains(threads->maps, GSIZE_TO_POINTER(action->id))) {
        g_string_append(text_at(&threads->first_unmap->before), statements);
        return;
    }
    step = g_new(struct step, 1);
    *step = (struct step){.number = number, .text = g_string_new(statements)};
    g_ptr_array_add(threads->waiting, step);
    if (!prepares_a_call && holder && !holder->open_call && !holder->has_left)
        append_waiting(threads, holder);
}

static void end_call(struct clr_c_threads *threads, struct thread *thread)
{
    struct step *begun = thread->steps->pdata[thread->steps->len - 1];
    bool has_overlapped = begun != threads->latest;

    if (!has_overlapped)
        begun->head_start = NULL;
    note_call(threads, has_overlapped ? new_step(threads, thread) : begun, thread->open_call, true);
    g_clear_pointer(&thread->open_call, clr_call_unref);
}

static void begin_callback(struct clr_c_threads *threads, const struct clr_action *action)
{
    struct callback *callback = callback_of(threads, action->id);
    struct thread *run =
        new_thread(threads, callback->runs++ ? g_strdup_printf("callback_%u_%u", callback->number,
                                                               callback->runs)
                                             : clr_c_threads_callback(threads, action->id));

    run->callback = callback;
    if (callback->last_run)
        callback->last_run->next_run = run;
    callback->last_run = run;
    g_hash_table_insert(threads->by_id, GSIZE_TO_POINTER(action->thread), run);
    run->first_turn = append(threads, run, g_new0(struct step, 1))->takes_turn;
}

void clr_c_threads_follow(struct clr_c_threads *threads, const struct clr_action *action)
{
    struct thread *thread = find_thread(threads, action->thread);

    /* If no call has set the callback, its calls get a plain thread. */
    if (action->kind == CLR_ACTION_CALLBACK && callback_of(threads, action->id)->order)
        begin_callback(threads, action);
    else if (action->kind == CLR_ACTION_RETURN && thread && thread->open_call)
        end_call(threads, thread);
    else if (action->kind == CLR_ACTION_LEAVE && thread && thread != threads->all->pdata[0])
        thread->has_left = true;
}

void clr_c_threads_set_queue(struct clr_c_threads *threads, const char *queue)
{
    g_free(threads->holder->queue);
    threads->holder->queue = g_strdup(queue);
}

void clr_c_threads_start_with(struct clr_c_threads *threads, const char *statements)
{
    struct thread *main_thread = threads->all->pdata[0];
    struct step *step = g_new(struct step, 1);

    *step = (struct step){.thread = main_thread, .before = g_string_new(statements)};
    g_ptr_array_insert(main_thread->steps, 0, step);
}

void clr_c_threads_end_with(struct clr_c_threads *threads, uint64_t number, const char *statements)
{
    struct step *step = new_step(threads, threads->all->pdata[0]);

    step->number = number;
    step->text = g_string_new(statements);
}

bool clr_c_threads_take_turns(const struct clr_c_threads *threads)
{
    return threads->all->len > 1 || g_hash_table_size(threads->callbacks);
}

static void mark_readiness(const struct thread *run)
{
    if (run->needs->may_call_back)
        g_string_append_printf(text_at(&run->needs->before), "    MAY_RUN_IN_NEXT_CALL(%s);\n",
                               run->name);
    g_string_append_printf(text_at(&run->needs->after), "    MAY_RUN(%s);\n", run->name);
}

static void append_step(const struct clr_c_threads *threads, const struct step *step,
                        struct clr_c_function *function)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (step->takes_turn)
        g_string_append_printf(text, "    take_turn(%u);\n", step->takes_turn);
    g_string_append(text, step->before ? step->before->str : "");
    if (step->head_start && threads->all->len > 1)
        g_string_append_printf(text, "    overlap(%s);\n", step->head_start);
    if (step->text && step->text->len && threads->is_observer)
        g_string_append_printf(text, "#line %zu\n%s\n", step->number,
                               g_strdelimit(step->text->str, "\n", ' '));
    else if (step->text)
        g_string_append(text, step->text->str);
    g_string_append(text, step->after ? step->after->str : "");
    clr_c_function_add(function, text->str);
}

static char *function_name(const struct thread *thread)
{
    return g_strconcat(thread->callback ? "run_" : "", thread->name, NULL);
}

static void append_function(const struct clr_c_threads *threads, const struct thread *thread,
                            GString *text)
{
    g_autofree char *name = function_name(thread);
    struct clr_c_function function = clr_c_function_begin(text, name);

    if (thread == threads->all->pdata[0] && clr_c_threads_take_turns(threads)) {
        g_autofree char *start = g_strdup_printf("    start_turns(%u);\n", threads->turns);

        clr_c_function_add(&function, start);
    }
    for (guint i = 0; i < thread->steps->len; i++)
        append_step(threads, thread->steps->pdata[i], &function);
    clr_c_function_end(&function);
}

static void declare(const struct thread *thread, GString *text)
{
    g_autofree char *name = function_name(thread);

    g_string_append_printf(text, "static void %s(void);\n", name);
    if (!thread->callback)
        return;
    if (thread->next_run)
        g_string_append_printf(text, "static struct callback %s;\n", thread->next_run->name);
    g_string_append_printf(text, "static struct callback %s = {.body = %s, .first_turn = %u",
                           thread->name, name, thread->first_turn);
    if (thread->next_run)
        g_string_append_printf(text, ", .next = &%s", thread->next_run->name);
    if (thread->queue)
        g_string_append_printf(text, ", .queue = &%s", thread->queue);
    g_string_append_printf(text, "%s%s};\n",
                           thread->callback->is_destructor ? ", .is_destructor = 1" : "",
                           thread->needs || thread->fills_memory ? "" : ", .needs_nothing = 1");
}

void clr_c_threads_write(struct clr_c_threads *threads, GString *text)
{
    GPtrArray *all = threads->all;

    new_step(threads, all->pdata[0]);
    for (guint i = 1; i < all->len; i++) {
        const struct thread *thread = all->pdata[i];

        declare(thread, text);
        if (thread->needs && !thread->fills_memory)
            mark_readiness(thread);
    }
    for (guint i = 1; i <= all->len; i++)
        append_function(threads, all->pdata[i % all->len], text);
}
