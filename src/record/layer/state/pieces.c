#include "record/layer/state/pieces.h"

#include "record/layer/state/allocate.h"
#include "record/layer/state/hash.h"
#include "trace/codec/format.h"
#include "trace/codec/ring_writer.h"

#include <errno.h>
#include <pthread.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The table is at most half full. At its largest it takes 24 MiB and knows 32 GiB of pieces; then
 * it starts anew, and a repeat of an older piece is stored again. */
enum { MIN_SLOTS = 1 << 6, MAX_SLOTS = 1 << 20 };

enum { CACHE_LINE = 64 };

struct slot {
    XXH128_hash_t digest;
    uint64_t number_after; /* 1 + the number of the piece, or 0 in an empty slot */
};

struct table {
    struct slot *slots;
    size_t size, used;
};

/* This lock guards the ring and the table. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct clr_ring_writer ring;
/* It has only filled pieces: a record must never name bytes that a kill could still lose. */
static struct table known;

/* Returns the slot that has the digest, or else the empty one where it belongs. */
static struct slot *find_slot(const struct table *table, XXH128_hash_t digest)
{
    for (size_t index = digest.low64;; index++) {
        struct slot *slot = &table->slots[index & (table->size - 1)];

        if (!slot->number_after || XXH128_isEqual(slot->digest, digest))
            return slot;
    }
}

static void renew_table(size_t size)
{
    struct table old = known;

    known = (struct table){.slots = layer_allocate(size * sizeof(struct slot)), .size = size};
    for (size_t i = 0; size > old.size && i < old.size; i++) {
        if (old.slots[i].number_after) {
            *find_slot(&known, old.slots[i].digest) = old.slots[i];
            known.used++;
        }
    }
    free(old.slots);
}

static void remember(XXH128_hash_t digest, uint64_t number)
{
    pthread_mutex_lock(&lock);
    if (known.used >= known.size / 2)
        renew_table(known.size < MAX_SLOTS ? known.size * 2 : known.size);
    *find_slot(&known, digest) = (struct slot){.digest = digest, .number_after = number + 1};
    known.used++;
    pthread_mutex_unlock(&lock);
}

void pieces_start(const struct clr_spool_writer *spool)
{
    pthread_mutex_lock(&lock);
    ring = (struct clr_ring_writer){.folder = spool->folder,
                                    .process_index = spool->process_index,
                                    .block_size = clr_ring_block_size(spool->segment_size),
                                    .counts = &spool->process->ring};
    renew_table(MIN_SLOTS);
    pthread_mutex_unlock(&lock);
}

/* The ring is larger than a core's cache, and this core will not read it. Stores that go past the
 * cache spare the reading of what they overwrite, and leave the program's data there. */
static void copy_past_cache(char *to, const char *from, size_t size)
{
#ifdef __SSE2__
    size_t done = -(uintptr_t)to % CACHE_LINE;

    if (size == CLR_PIECE_SIZE) {
        memcpy(to, from, done);
        for (; done + sizeof(__m128i) <= size; done += sizeof(__m128i))
            _mm_stream_si128((void *)(to + done), _mm_loadu_si128((const void *)(from + done)));
        _mm_sfence();
        memcpy(to + done, from + done, size - done);
        return;
    }
#endif
    memcpy(to, from, size);
}

/* Returns 0 or an errno. */
static int store_piece(const char *bytes, size_t size, uint64_t *number)
{
    XXH128_hash_t digest = hash_bytes(bytes, size);
    struct clr_ring_entry *entry = NULL;
    uint64_t number_after;
    char *place;
    int error;

    pthread_mutex_lock(&lock);
    number_after = find_slot(&known, digest)->number_after;
    if (!number_after)
        entry = clr_ring_reserve(&ring, size, &place);
    error = ring.error;
    pthread_mutex_unlock(&lock);
    *number = entry ? entry->number : number_after - 1;
    if (!entry)
        return error;
    copy_past_cache(place, bytes, size);
    clr_ring_commit(entry);
    remember(digest, *number);
    return 0;
}

static void extend_runs(struct clr_stored_payload *stored, uint64_t number)
{
    struct clr_run *last = stored->run_count ? &stored->runs[stored->run_count - 1] : NULL;

    if (last && last->first + last->count == number)
        last->count++;
    else
        stored->runs[stored->run_count++] = (struct clr_run){.first = number, .count = 1};
}

/* Each piece is first taken to memory of our own, which stays in the core's cache. A kernel or
 * another thread may be changing the program's, and the digest must be that of the stored bytes. */
struct clr_stored_payload pieces_store(const struct clr_rows *rows)
{
    int program_errno = errno;
    size_t size = clr_rows_size(rows);
    char *piece = layer_resize(NULL, size < CLR_PIECE_SIZE ? size : CLR_PIECE_SIZE);
    struct clr_stored_payload stored = {
        .size = size, .runs = calloc(size / CLR_PIECE_SIZE + 1, sizeof(struct clr_run))};

    stored.error = stored.runs ? 0 : ENOMEM;
    for (size_t offset = 0; offset < size && !stored.error; offset += CLR_PIECE_SIZE) {
        size_t part = size - offset < CLR_PIECE_SIZE ? size - offset : CLR_PIECE_SIZE;
        uint64_t number;

        clr_rows_copy(piece, rows, offset, part);
        stored.error = store_piece(piece, part, &number);
        extend_runs(&stored, number);
    }
    free(piece);
    errno = program_errno;
    return stored;
}

static void forget_all(void)
{
    clr_ring_leave(&ring);
    free(known.slots);
    known = (struct table){0};
}

void pieces_stop(void)
{
    pthread_mutex_lock(&lock);
    forget_all();
    pthread_mutex_unlock(&lock);
}

void pieces_before_fork(void)
{
    pthread_mutex_lock(&lock);
}

void pieces_after_fork(bool is_child)
{
    if (is_child)
        forget_all();
    pthread_mutex_unlock(&lock);
}
