#include "record/layer/state/early_records.h"

#include "trace/codec/format.h"
#include "trace/codec/pack.h"

struct head {
    size_t size;
    int32_t status;
};

/* Each record follows its head. */
static msgpack_sbuffer records;

void early_records_add(const struct clr_record *record)
{
    struct head head = {.status = record->status};
    struct clr_record packed = *record;
    size_t start = records.size;

    if (msgpack_sbuffer_write(&records, (const char *)&head, sizeof head) != 0)
        abort();
    packed.status = 0;
    clr_pack_record(&(msgpack_packer){&records, msgpack_sbuffer_write}, &packed);
    head.size = records.size - start - sizeof head;
    memcpy(records.data + start, &head, sizeof head);
}

bool early_records_are_many(void)
{
    return records.size > CLR_RECORD_FRAME_SIZE / 2;
}

void early_records_move(struct clr_spool_writer *spool)
{
    struct head head;

    for (size_t at = 0; at < records.size; at += sizeof head + head.size) {
        memcpy(&head, records.data + at, sizeof head);
        clr_spool_set_status(
            clr_spool_append_packed(spool, records.data + at + sizeof head, head.size, NULL),
            head.status);
    }
    msgpack_sbuffer_destroy(&records);
    records = (msgpack_sbuffer){0};
}
