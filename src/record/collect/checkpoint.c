#include "record/collect/checkpoint.h"

#include "trace/codec/pack.h"
#include "trace/codec/spool.h"
#include "trace/unpack.h"

#include <glib.h>

static const struct clr_schema *checkpoint_schema(void)
{
    CLR_RETURN_SCHEMA("checkpoint", struct clr_checkpoint, CLR_FIELDS_checkpoint);
}

static const struct clr_schema *writer_schema(void)
{
    CLR_RETURN_SCHEMA("writer", struct clr_writer_state, CLR_FIELDS_writer_state);
}

static const struct clr_schema *ring_schema(void)
{
    CLR_RETURN_SCHEMA("ring", struct clr_ring_place, CLR_FIELDS_ring_place);
}

static char *path_of(const char *folder, unsigned process, unsigned fork)
{
    return g_strdup_printf("%s/%u.checkpoint.%u", folder, process, fork);
}

int clr_checkpoint_save(const struct clr_checkpoint *checkpoint, const char *folder,
                        unsigned process, unsigned fork, struct clr_error *err)
{
    g_autofree char *path = path_of(folder, process, fork);
    msgpack_sbuffer buffer = {0};
    msgpack_packer packer = {&buffer, msgpack_sbuffer_write};
    int status;

    msgpack_pack_array(&packer,
                       checkpoint_schema()->count + writer_schema()->count + ring_schema()->count);
    clr_pack_fields(&packer, checkpoint_schema(), checkpoint);
    clr_pack_fields(&packer, writer_schema(), &checkpoint->writer);
    clr_pack_fields(&packer, ring_schema(), &checkpoint->ring);
    status = clr_write_file(path, buffer.data, buffer.size, err);
    msgpack_sbuffer_destroy(&buffer);
    return status;
}

bool clr_checkpoint_load(struct clr_checkpoint *checkpoint, const char *folder, unsigned process,
                         unsigned fork, msgpack_zone *zone)
{
    g_autofree char *path = path_of(folder, process, fork);
    msgpack_object value;
    char *bytes;
    size_t size;

    *checkpoint = (struct clr_checkpoint){0};
    return g_file_get_contents(path, &bytes, &size, NULL) &&
           msgpack_zone_push_finalizer(zone, g_free, bytes) &&
           clr_unpack_value(bytes, size, &(size_t){0}, zone, &value) &&
           value.type == MSGPACK_OBJECT_ARRAY &&
           clr_unpack_fields(&value.via.array, checkpoint_schema(), checkpoint, zone) &&
           clr_unpack_fields(&value.via.array, writer_schema(), &checkpoint->writer, zone) &&
           clr_unpack_fields(&value.via.array, ring_schema(), &checkpoint->ring, zone) &&
           checkpoint->offset < CLR_MAX_SEGMENT && checkpoint->offset % sizeof(uint32_t) == 0;
}
