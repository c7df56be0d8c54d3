/* The trace reader, the resolver and the actions. An input that starts with a map is a file. Any
 * other is the contents of frames, which a checksum would shield from mutation: pieces, then
 * records. */
#include "fuzz.h"
#include "graph/calls/actions.h"
#include "graph/calls/expectations.h"
#include "trace/codec/format.h"
#include "trace/unpack.h"

#include <clreplay/clreplay.h>
#include <msgpack.h>
#include <zstd.h>

static void pack_frame(msgpack_packer *packer, enum clr_frame_type type, size_t count,
                       const char *bytes, size_t size)
{
    static ZSTD_CCtx *compressor;
    size_t room = ZSTD_compressBound(size);
    g_autofree char *packed = g_malloc(room);

    if (!count)
        return;
    if (!compressor) {
        compressor = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    }
    msgpack_pack_array(packer, 4);
    msgpack_pack_int(packer, (int)type);
    msgpack_pack_int(packer, 0);
    msgpack_pack_uint64(packer, count);
    msgpack_pack_bin_with_body(packer, packed,
                               ZSTD_compress2(compressor, packed, room, bytes, size));
}

static void write_frames(const char *path, const char *bytes, size_t size)
{
    size_t counts[2] = {0};
    size_t pieces_end = 0;
    msgpack_sbuffer file = {0};
    msgpack_packer packer = {&file, msgpack_sbuffer_write};
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object value;

    for (size_t at = 0; clr_unpack_value(bytes, size, &at, zone, &value);) {
        bool is_piece = !counts[CLR_FRAME_RECORDS] && value.type == MSGPACK_OBJECT_BIN;

        counts[is_piece ? CLR_FRAME_PIECES : CLR_FRAME_RECORDS]++;
        pieces_end = is_piece ? at : pieces_end;
    }
    msgpack_zone_free(zone);
    msgpack_pack_map(&packer, 1);
    msgpack_pack_str_with_body(&packer, CLR_MAGIC, strlen(CLR_MAGIC));
    msgpack_pack_int(&packer, CLR_FORMAT);
    pack_frame(&packer, CLR_FRAME_PIECES, counts[CLR_FRAME_PIECES], bytes, pieces_end);
    pack_frame(&packer, CLR_FRAME_RECORDS, MAX(counts[CLR_FRAME_RECORDS], 1), bytes + pieces_end,
               size - pieces_end);
    write_file(path, file.data, file.size);
    msgpack_sbuffer_destroy(&file);
}

static bool visit_record(void *context, const struct clr_trace_record *record)
{
    (void)context;
    g_assert_true(record->json && g_utf8_validate(record->json, -1, NULL));
    return true;
}

static bool visit_launch(void *context, const struct clr_trace_launch *launch)
{
    (void)context;
    g_assert_cmpuint(launch->dimensions, <=, 3);
    return true;
}

static void take_id(void *context, uint64_t id)
{
    (void)context, (void)id;
}

static void look_at_call(const struct clr_call *call)
{
    g_free(clr_describe_call(call));
    clr_call_visit_ids(call, take_id, NULL);
    clr_status_strictness(call);
    for (size_t i = 0; i < clr_parameter_count(call->function); i++)
        if (clr_role_is_recorded_output(call->function->roles[i]) &&
            clr_result_strictness(call, i) != CLR_MAY_VARY)
            g_free(clr_describe_result(call, i, &call->results[i]));
}

static void walk_actions(const char *path)
{
    struct clr_error err;
    struct clr_reader *reader = clr_reader_open(path, &err);
    struct clr_actions *actions = NULL;
    struct clr_survey survey;
    struct clr_action action;

    if (clr_survey_trace(&survey, reader, &err) == 0 && survey.has_calls)
        actions = clr_actions_new(reader, &survey);
    while (actions && clr_actions_next(actions, &action, &err) == CLR_NEXT_FOUND) {
        if (action.call)
            look_at_call(action.call);
        clr_action_clear(&action);
    }
    clr_actions_free(actions);
    clr_survey_clear(&survey);
    clr_reader_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct clr_error err;
    struct clr_trace *trace;

    if (!size || (data[0] & 0xf0) == 0x80)
        write_file("input.cltrace", data, size);
    else
        write_frames("input.cltrace", (const char *)data, size);
    trace = clr_trace_open("input.cltrace", &err);
    if (!trace)
        return 0;
    clr_trace_describe(trace, true, &err);
    clr_trace_walk(trace, visit_record, NULL, &err);
    clr_trace_walk_launches(trace, visit_launch, NULL, &err);
    clr_trace_close(trace);
    walk_actions("input.cltrace");
    return 0;
}
