#include "record/layer/state/early_records.h"

#include "trace/codec/format.h"
#include "trace/codec/pack.h"

struct head {
    size_t size;
    int32_t status;
    bool is_site;
    struct clr_stamp stamp;
};

/* Each record follows its head. */
static msgpack_sbuffer records;
static size_t frame_size; /* The records add so much to a frame. */

void early_records_add(const struct clr_record *record)
{
    struct head head = {.status = record->status, .stamp = record->stamp};
    struct clr_record packed = *record;
    size_t start = records.size;

    if (msgpack_sbuffer_write(&records, (const char *)&head, sizeof head) != 0)
        abort();
    packed.status = 0;
    clr_pack_record(&(msgpack_packer){&records, msgpack_sbuffer_write}, &packed);
    head.size = records.size - start - sizeof head;
    memcpy(records.data + start, &head, sizeof head);
    frame_size += head.size;
}

void early_records_add_site(const char *bytes, size_t size)
{
    struct head head = {.size = size, .is_site = true};

    if (msgpack_sbuffer_write(&records, (const char *)&head, sizeof head) != 0 ||
        msgpack_sbuffer_write(&records, bytes, size) != 0)
        abort();
}

bool early_records_are_many(void)
{
    return frame_size > CLR_RECORD_FRAME_SIZE / 2;
}

void early_records_move(struct clr_spool_writer *spool)
{
    struct head head;

    for (size_t at = 0; at < records.size; at += sizeof head + head.size) {
        const char *bytes = records.data + at + sizeof head;
        struct clr_spool_entry *entry;

        memcpy(&head, records.data + at, sizeof head);
        if (head.is_site) {
            clr_spool_append_site(spool, bytes, head.size);
            continue;
        }
        entry = clr_spool_append_packed(spool, bytes, head.size, NULL);
        if (entry)
            clr_entry_set_stamp(entry, &head.stamp);
        clr_spool_set_status(entry, head.status);
    }
    msgpack_sbuffer_destroy(&records);
    records = (msgpack_sbuffer){0};
    frame_size = 0;
}
