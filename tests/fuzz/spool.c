/* The spool reader: the input is a process's first segment, as a stray write may leave it. */
#include "fuzz.h"
#include "record/collect/checkpoint.h"
#include "record/collect/collector.h"

#include <sys/mman.h>

enum { NO_SUCH_PROCESS = INT_MAX };

static void parse_as_checkpoint(const uint8_t *data, size_t size)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_checkpoint checkpoint;

    write_file("0.checkpoint.0", data, size);
    clr_checkpoint_load(&checkpoint, ".", 0, 0, zone);
    msgpack_zone_free(zone);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct clr_error err = {0};
    struct clr_collector *collector = clr_collector_open("output.cltrace", (struct clr_texts){0},
                                                         &(struct clr_spool_options){0}, &err);
    const struct clr_spool *spool;
    void *segment;

    if (!collector)
        g_error("%s", err.message);
    spool = clr_collector_spool(collector);
    segment = clr_spool_map_segment(spool->folder, 0, 0, CLR_MAX_SEGMENT, true);
    memcpy(segment, data, MIN(size, CLR_MAX_SEGMENT));
    munmap(segment, CLR_MAX_SEGMENT);
    spool->control->process_count = 1;
    spool->control->processes[0].pid = NO_SUCH_PROCESS;
    clr_collector_poll(collector);
    clr_collector_finish(collector, (struct clr_ending){NO_SUCH_PROCESS});
    clr_collector_close(collector);
    parse_as_checkpoint(data, size);
    return 0;
}
