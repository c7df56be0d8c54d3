#include "record/collect/stamper.h"

#include "trace/codec/functions.h"
#include "trace/unpack.h"

/* A time is noise to the compressor, and takes a hundred times the room of a launch in a loop. So
 * the first calls keep theirs, and later ones only as the run and its trace grow, or if they are
 * slow.
 */
enum {
    FIRST_TIMED_CALLS = 500,
    MICROSECONDS_PER_TIME = 50000,
    BYTES_PER_TIME = 256,
    SLOW_MICROSECONDS = 10000,
};

/* All sites may be new in one frame of records, whose size has a limit. */
enum { MAX_FRAME_BYTES = 6 << 20, BYTES_PER_VALUE = 4 };

void clr_stamper_init(struct clr_stamper *stamper, struct clr_site_lookup *lookup,
                      enum clr_recorded_times times)
{
    *stamper =
        (struct clr_stamper){.lookup = lookup,
                             .times = times,
                             .frames = g_array_new(false, false, sizeof(struct clr_call_value)),
                             .texts = g_string_chunk_new(1)};
}

void clr_stamper_clear(struct clr_stamper *stamper)
{
    g_array_unref(stamper->frames);
    g_string_chunk_free(stamper->texts);
}

static void add_frame(struct clr_stamper *stamper, const struct clr_spool_site *site,
                      const struct clr_site_frame *frame)
{
    struct clr_call_value values[CLR_FRAME_VALUES];

    clr_site_frame_values(values, site->id, site->caller, frame);
    g_array_append_vals(stamper->frames, values, CLR_FRAME_VALUES);
    for (size_t i = 0; i < CLR_FRAME_VALUES; i++)
        stamper->frame_bytes +=
            BYTES_PER_VALUE + (values[i].form == CLR_IS_BYTES ? values[i].number : 0);
}

void clr_stamper_take_site(struct clr_stamper *stamper, const char *bytes, size_t size)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_site_frame frames[CLR_MAX_INLINED];
    struct clr_spool_site site = {0};
    msgpack_object value;
    size_t count = 0;

    if (stamper->frame_bytes < MAX_FRAME_BYTES &&
        clr_unpack_value(bytes, size, &(size_t){0}, zone, &value) &&
        value.type == MSGPACK_OBJECT_ARRAY &&
        clr_unpack_fields(&value.via.array, clr_spool_site_schema(), &site, zone) &&
        (site.build_id.bytes || !site.build_id.size))
        count = clr_site_look_up(stamper->lookup, &site, frames);
    for (size_t i = 0; i < count; i++)
        add_frame(stamper, &site, &frames[i]);
    msgpack_zone_free(zone);
}

struct clr_call_values clr_stamper_save(const struct clr_stamper *stamper)
{
    return (struct clr_call_values){stamper->frames->len, (void *)stamper->frames->data};
}

void clr_stamper_resume(struct clr_stamper *stamper, struct clr_call_values frames)
{
    for (size_t i = 0; i < frames.count; i++) {
        struct clr_call_value value = frames.items[i];

        if (value.form == CLR_IS_BYTES)
            value.bytes =
                g_string_chunk_insert_len(stamper->texts, value.bytes, (gssize)value.number);
        else
            value = clr_number_value(value.number);
        g_array_append_val(stamper->frames, value);
    }
}

/* A `returned` record has only a duration. */
static bool keeps_times(struct clr_stamper *stamper, const struct clr_writer *writer,
                        const struct clr_stamp *stamp)
{
    if (stamp->time) {
        stamper->was_timed = stamper->timed < FIRST_TIMED_CALLS +
                                                  stamp->time / MICROSECONDS_PER_TIME +
                                                  clr_writer_size(writer) / BYTES_PER_TIME;
        stamper->timed += stamper->was_timed;
    }
    return stamper->times == CLR_TIMES_ALL || stamper->was_timed ||
           stamp->duration > SLOW_MICROSECONDS;
}

void clr_stamper_stamp(struct clr_stamper *stamper, struct clr_writer *writer,
                       struct clr_stamp stamp)
{
    if (!stamp.site && !stamp.time && !stamp.duration)
        return;
    if (!keeps_times(stamper, writer, &stamp))
        stamp.time = stamp.duration = 0;
    stamp.frames = clr_stamper_save(stamper);
    clr_writer_stamp(writer, &stamp);
    if (stamp.frames.count)
        g_array_set_size(stamper->frames, 0);
}
