/* The spool reader. The input is what a stray write may leave of a process's files: two bytes with
 * the number of its pieces and that of the ring's entries, those entries, and its first segment. */
#include "fuzz.h"
#include "record/collect/checkpoint.h"
#include "record/collect/collector.h"

#include <sys/mman.h>

enum { NO_SUCH_PROCESS = INT_MAX, HEAD_SIZE = 2 };

static void parse_as_checkpoint(const uint8_t *data, size_t size)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_checkpoint checkpoint;

    write_file("0.checkpoint.0", data, size);
    clr_checkpoint_load(&checkpoint, ".", 0, 0, zone);
    msgpack_zone_free(zone);
}

/* Two blocks and a spare get the entries. Each starts after the link that ends the one before. */
static void fill_ring(const struct clr_spool *spool, const uint8_t *entries, size_t count)
{
    static const unsigned numbers[] = {0, 1, CLR_RING_BLOCKS};
    size_t size = clr_ring_block_size(CLR_MAX_SEGMENT);

    for (size_t i = 0, used = 0; i < CLR_COUNT(numbers); i++) {
        char *block = clr_spool_map_file(spool->folder, CLR_SPOOL_BLOCK, 0, numbers[i], size, true);

        for (size_t index = 0; used < count; index++) {
            struct clr_ring_entry *entry = clr_ring_entry_at(block, size, index);

            memcpy(entry, entries + used++ * sizeof *entry, sizeof *entry);
            if (entry->state == CLR_RING_LINK)
                break;
        }
        munmap(block, size);
    }
}

static void fill_spool(const struct clr_spool *spool, const uint8_t *data, size_t size)
{
    struct clr_spool_process *process = &spool->control->processes[0];
    size_t entries = MIN(data[1], (size - HEAD_SIZE) / sizeof(struct clr_ring_entry));
    size_t start = HEAD_SIZE + entries * sizeof(struct clr_ring_entry);
    void *segment =
        clr_spool_map_file(spool->folder, CLR_SPOOL_SEGMENT, 0, 0, CLR_MAX_SEGMENT, true);

    fill_ring(spool, data + HEAD_SIZE, entries);
    memcpy(segment, data + start, MIN(size - start, CLR_MAX_SEGMENT));
    munmap(segment, CLR_MAX_SEGMENT);
    process->ring.pieces = data[0];
    /* With enough segments ahead, a waiting call is passed. */
    process->segments = data[0];
    process->pid = NO_SUCH_PROCESS;
    spool->control->process_count = 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct clr_error err = {0};
    struct clr_collector *collector = clr_collector_open("output.cltrace", (struct clr_texts){0},
                                                         &(struct clr_spool_options){0}, &err);

    if (!collector)
        g_error("%s", err.message);
    if (size >= HEAD_SIZE)
        fill_spool(clr_collector_spool(collector), data, size);
    clr_collector_poll(collector);
    clr_collector_finish(collector, (struct clr_ending){NO_SUCH_PROCESS});
    clr_collector_close(collector);
    parse_as_checkpoint(data, size);
    return 0;
}
