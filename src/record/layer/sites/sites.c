#include "record/layer/sites/sites.h"

#include "record/layer/sites/python.h"
#include "record/layer/sites/stacks.h"

#include <errno.h>

enum { BUCKET_BITS = 12 };

struct site {
    uint64_t key;                /* This is a return address, or the key of a Python frame. */
    const struct module *module; /* It is NULL in Python. */
    uint16_t caller, same_bucket;
};

static void (*announce_site)(const struct clr_spool_site *site);
static const struct module *interpreter;
static struct site sites[CLR_MAX_SITE + 1];
static uint16_t site_count;
static uint16_t buckets[1 << BUCKET_BITS];

void sites_start(void (*announce)(const struct clr_spool_site *site))
{
    uintptr_t in_python = python_find();

    announce_site = announce;
    interpreter = in_python ? module_at(in_python) : NULL;
}

/* Returns 0 if the site is new, and there is no number left for it. */
static uint16_t number_of(struct site site, bool *is_new)
{
    uint16_t *bucket =
        &buckets[(site.key + site.caller) * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
    uint16_t id = *bucket;

    while (id && (sites[id].key != site.key || sites[id].module != site.module ||
                  sites[id].caller != site.caller))
        id = sites[id].same_bucket;
    *is_new = !id && site_count < CLR_MAX_SITE;
    if (!*is_new)
        return id;
    site.same_bucket = *bucket;
    sites[++site_count] = site;
    return *bucket = site_count;
}

static uint16_t native_site(const struct step *step, uint16_t caller)
{
    const struct module *module = step->module;
    bool is_new;
    uint16_t id =
        number_of((struct site){.key = step->word, .module = module, .caller = caller}, &is_new);

    if (is_new)
        announce_site(&(struct clr_spool_site){
            .id = id,
            .caller = caller,
            .path = module->path,
            .build_id = {.size = module->build_id_size, .bytes = module->build_id},
            .modified = module->modified,
            .offset = step->word - module->bias,
            .is_program = !*module->name});
    return id;
}

static uint16_t python_site(const struct python_frame *frame, uint16_t caller)
{
    static struct python_place place;
    bool is_new;
    uint16_t id = number_of((struct site){.key = frame->key, .caller = caller}, &is_new);

    if (is_new) {
        python_describe(frame, &place);
        announce_site(&(struct clr_spool_site){.id = id,
                                               .caller = caller,
                                               .path = place.file,
                                               .function = place.function,
                                               .line = place.line});
    }
    return id;
}

/* Returns 0 rather than the site of an outer frame, if the numbers run out on the way in. */
__attribute__((noinline)) static uint16_t site_of_stack(const struct step *step)
{
    struct python_frame frames[MAX_PYTHON_FRAMES];
    size_t count = step->ends_in_interpreter ? python_frames(frames) : 0;
    uint16_t site = 0;

    if (count)
        step = step->inner;
    while (count--) {
        site = python_site(&frames[count], site);
        if (!site)
            return 0;
    }
    for (; step; step = step->inner) {
        if (!step->module || step->module->is_layer || step->module->is_loader)
            continue;
        site = native_site(step, site);
        if (!site)
            return 0;
    }
    return site;
}

__attribute__((noinline)) uint16_t site_of_call(void)
{
    int program_errno = errno;
    struct step *step = announce_site ? stack_find(__builtin_frame_address(0), interpreter) : NULL;

    if (step && (!step->site || step->ends_in_interpreter))
        step->site = site_of_stack(step);
    errno = program_errno;
    return step ? step->site : 0;
}
