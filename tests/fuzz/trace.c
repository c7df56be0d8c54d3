/* The trace reader, the resolver and the actions. An input that starts with a map is a file. Any
 * other is the contents of frames, which a checksum would shield from mutation: pieces, then
 * records. The pieces are binaries, or the type, the count and one binary for a frame of another
 * type. */
#include "fuzz.h"
#include "graph/calls/actions.h"
#include "graph/calls/expectations.h"
#include "trace/codec/format.h"
#include "trace/fast_hash.h"
#include "trace/reader.h"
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
    if (type == CLR_FRAME_RAW_PIECES) {
        size_t table = MIN(size, count * sizeof(uint32_t));
        XXH64_hash_t sum =
            XXH3_64bits(bytes, size - table) ^ XXH3_64bits(bytes + size - table, table);

        msgpack_pack_bin(packer, size + sizeof sum);
        msgpack_pack_bin_body(packer, bytes, size);
        msgpack_pack_bin_body(packer, &sum, sizeof sum);
    } else {
        msgpack_pack_bin_with_body(packer, packed,
                                   ZSTD_compress2(compressor, packed, room, bytes, size));
    }
}

/* Returns the number of bytes that it has taken. */
static size_t pack_pieces(msgpack_packer *packer, const char *bytes, size_t size,
                          msgpack_zone *zone)
{
    bool has_type =
        size > 2 && (bytes[0] == CLR_FRAME_RAW_PIECES || bytes[0] == CLR_FRAME_SHUFFLED_PIECES);
    size_t at = has_type ? 2 : 0;
    size_t end = 0;
    size_t count = 0;
    msgpack_object value;

    while (clr_unpack_value(bytes, size, &at, zone, &value) && value.type == MSGPACK_OBJECT_BIN) {
        if (has_type) {
            pack_frame(packer, (enum clr_frame_type)bytes[0], (uint8_t)bytes[1], value.via.bin.ptr,
                       value.via.bin.size);
            return at;
        }
        count++;
        end = at;
    }
    pack_frame(packer, CLR_FRAME_PIECES, count, bytes, end);
    return end;
}

static void write_frames(const char *path, const char *bytes, size_t size)
{
    msgpack_sbuffer file = {0};
    msgpack_packer packer = {&file, msgpack_sbuffer_write};
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object value;
    size_t pieces_end;
    size_t count = 0;

    msgpack_pack_map(&packer, 1);
    msgpack_pack_str_with_body(&packer, CLR_MAGIC, strlen(CLR_MAGIC));
    msgpack_pack_int(&packer, CLR_FORMAT);
    pieces_end = pack_pieces(&packer, bytes, size, zone);
    for (size_t at = pieces_end; clr_unpack_value(bytes, size, &at, zone, &value);)
        count++;
    msgpack_zone_free(zone);
    pack_frame(&packer, CLR_FRAME_RECORDS, MAX(count, 1), bytes + pieces_end, size - pieces_end);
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

static bool visit_call(void *context, const struct clr_trace_call *call)
{
    (void)context;
    g_assert_true(g_utf8_validate(call->line, -1, NULL));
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

/* A load and a comparison take different ways through a raw frame, and must agree. It returns
 * whether all were small enough to load. */
static bool load_payloads(const char *path)
{
    struct clr_error err;
    struct clr_reader *reader = clr_reader_open(path, &err);
    size_t budget = CLR_MAX_FRAME;
    struct clr_record record;
    bool are_small = true;

    while (clr_reader_next(reader, &record, &err) == CLR_NEXT_FOUND) {
        const struct clr_payload *payload = clr_record_payload(&record);
        g_autofree void *bytes = NULL;
        bool differs;

        are_small &= !payload || payload->size <= budget;
        if (!payload || !are_small)
            continue;
        budget -= payload->size;
        bytes = clr_reader_load(reader, payload, &err);
        g_assert_true(!bytes || (clr_reader_compare(reader, payload, bytes, &differs, &err) == 0 &&
                                 !differs));
    }
    clr_reader_close(reader);
    return are_small;
}

static void diff_with(const struct clr_trace *trace, const char *other)
{
    struct clr_error err;
    struct clr_replay *replay = clr_replay_new(trace, NULL, &err);

    clr_replay_diff(replay, &(struct clr_diff_options){sizeof(struct clr_diff_options), other},
                    &err);
    clr_replay_free(replay);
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
    clr_trace_walk_calls(trace,
                         &(struct clr_calls_options){sizeof(struct clr_calls_options),
                                                     .stack = size & 1, .json = size & 2},
                         visit_call, NULL, &err);
    walk_actions("input.cltrace");
    if (load_payloads("input.cltrace"))
        diff_with(trace, "input.cltrace");
    clr_trace_close(trace);
    return 0;
}
