/* The spool: the folder through which recorded processes hand records to `clreplay record`.
 *
 * `control` is one shared table with a slot for each process. Process P appends entries to the
 * preallocated files `P.0`, `P.1`, ... through shared mappings, so whatever it has stored survives
 * its death, and a full disk is an error instead of a SIGBUS. The collector deletes each file once
 * a checkpoint has all of it, so the spool and the unfinished trace together hold everything.
 * Large payloads go apart from their records, through the ring of ring.h. */
#ifndef CLR_TRACE_CODEC_SPOOL_H
#define CLR_TRACE_CODEC_SPOOL_H

#include "trace/codec/records.h"
#include "trace/codec/ring.h"

#include <clreplay/record.h>
#include <stdatomic.h>
#include <sys/types.h>

#define CLR_SPOOL_VARIABLE "CLREPLAY_SPOOL"
#define CLR_LAYERS_VARIABLE "CLREPLAY_LAYERS" /* a copy of OPENCL_LAYERS */

enum {
    CLR_MIN_SEGMENT = 128 << 10, /* has room for a piece */
    CLR_MAX_SEGMENT = 2 << 20,
    CLR_MAX_ENTRY = 1 << 20,
    CLR_MAX_PROCESSES = 2048,
};

/* This tells one file from another of the same name. Its inode is 0 if there is no file. */
struct clr_file_identity {
    ino_t inode;
    off_t size;
};

struct clr_spool_process {
    _Alignas(64) _Atomic int pid; /* stored once the first segment exists */
    _Atomic int error;            /* the errno that ended its recording */
    _Atomic bool exited;          /* it ran its exit handlers */
    _Atomic bool collected;       /* its trace is written */
    _Atomic unsigned segments;    /* those that it has begun */
    _Atomic unsigned taken;       /* segments that the collector has read */
    _Atomic bool
        holds_up_child; /* a child's spool is piling up until this trace gets to the fork */
    /* A forked child has the number of its fork, from 1, and the slot of its parent. */
    unsigned fork, parent;
    /* These count the clSetKernelArg calls of the thread that began the spool, and of all others.
     */
    _Atomic uint64_t own_sets, other_sets;
    struct clr_file_identity cut_trace; /* what was kept of its trace when that disk was full */
    struct clr_ring_counts ring;
};

/* How the process that `record` started has ended. It is zeroed if that is not known. */
struct clr_ending {
    int pid;
    int status; /* as a shell gives it */
    bool signalled;
};

struct clr_spool_options {
    bool force_source;
    bool exact_builds;
    bool exact; /* new memory is not filled */
    bool keep_loader;
    bool keep_padding;
    bool hash_outputs;
    bool no_sites;
    enum clr_recorded_times times;
    bool patched; /* see live.h */
    bool tuned;   /* This is the folder of `clreplay apply`, and takes no records. */
    /* A window keeps only these launches, counted among those of `kernel` unless that is "". */
    bool windowed;
    uint64_t first_launch, last_launch;
    char kernel[1024];
};

struct clr_spool_control {
    unsigned format;       /* first, as another release may find this spool */
    unsigned segment_size; /* below CLR_MAX_SEGMENT only under a limit on the size of files */
    struct clr_spool_options options;
    struct clr_ending ending; /* kept for `clreplay recover` */
    _Atomic bool layer_started;
    _Atomic bool may_have_padding;  /* a kernel takes a struct or a 3-vector by value */
    _Atomic unsigned process_count; /* may pass CLR_MAX_PROCESSES: those have no slot */
    struct clr_spool_process processes[CLR_MAX_PROCESSES];
};

enum clr_entry_type {
    CLR_ENTRY_NONE,
    CLR_ENTRY_RECORD,       /* a packed record; the runs just before it are its payload */
    CLR_ENTRY_FIRST_RECORD, /* the same, where deltas restart and so a frame may begin */
    CLR_ENTRY_RUNS,         /* an array of struct clr_run */
    CLR_ENTRY_NEXT_SEGMENT,
    CLR_ENTRY_FORK, /* the trace up to here is also the start of a child's */
    CLR_ENTRY_SITE, /* a packed struct clr_spool_site, before the first record that has it */
    CLR_ENTRY_TYPES = 8,
};

/* A frame of native code has its module's path, by which the collector finds its names. It holds
 * that file against the build id or, without one, the time of its last change. A frame of Python
 * has its source's path, a function and a line. */
/* clang-format off */
#define CLR_FIELDS_spool_site(F) \
    F(uint, id) F(uint, caller) F(text, path) F(payload, build_id) F(uint, modified) \
    F(uint, offset) F(uint, is_program) F(text, function) F(uint, line)
/* clang-format on */

struct clr_spool_site {
    CLR_FIELDS_spool_site(CLR_MEMBER)
};

static inline const struct clr_schema *clr_spool_site_schema(void)
{
    CLR_RETURN_SCHEMA("site", struct clr_spool_site, CLR_FIELDS_spool_site);
}

/* `count` pieces of the ring, from the number `first` on. */
struct clr_run {
    uint64_t first, count;
};

/* Only a spool has these statuses, for a clSetKernelArg that the next launch may stand for. */
enum { CLR_UNDECIDED = CLR_RETURNS_LATER + 1, CLR_IMPLIED };

struct clr_spool_entry {
    _Atomic uint32_t word;  /* size * CLR_ENTRY_TYPES + type; storing it commits the entry */
    _Atomic int32_t status; /* CLR_NEVER_RETURNED until the driver returns */
    /* A record's stamp is here, since its duration comes last. The time has 48 bits. */
    uint32_t duration, low_time;
    uint16_t high_time, site;
    char bytes[];
};

/* A call of over 71 minutes is left without a duration. */
static inline void clr_entry_set_duration(struct clr_spool_entry *entry, uint64_t duration)
{
    entry->duration = duration <= UINT32_MAX ? (uint32_t)duration : 0;
}

static inline void clr_entry_set_stamp(struct clr_spool_entry *entry, const struct clr_stamp *stamp)
{
    clr_entry_set_duration(entry, stamp->duration);
    entry->low_time = (uint32_t)stamp->time;
    entry->high_time = (uint16_t)(stamp->time >> 32);
    entry->site = (uint16_t)stamp->site;
}

static inline struct clr_stamp clr_entry_stamp(const struct clr_spool_entry *entry)
{
    return (struct clr_stamp){.site = entry->site,
                              .time = (uint64_t)entry->high_time << 32 | entry->low_time,
                              .duration = entry->duration};
}

static inline size_t clr_entry_span(size_t size)
{
    return sizeof(struct clr_spool_entry) + ((size + 3) & ~(size_t)3);
}

/* Moves a new descriptor above 2. A program whose standard output is closed would print into it. */
int clr_above_standard_streams(int descriptor);

enum clr_spool_file { CLR_SPOOL_SEGMENT, CLR_SPOOL_BLOCK };

/* These map a file of the spool, and create it if asked. They return NULL and set errno on failure.
 */
struct clr_spool_control *clr_spool_map_control(const char *folder, bool create);
void *clr_spool_map_file(const char *folder, enum clr_spool_file kind, unsigned process,
                         unsigned number, size_t size, bool create);
void clr_spool_remove_file(const char *folder, enum clr_spool_file kind, unsigned process,
                           unsigned number);
/* A process that has filled one file is likely to fill the next. This call then costs less than a
 * fault for each page. */
void clr_spool_fault_in(void *file, size_t size);

/* A process that waits for the collector starts with this zeroed. */
struct clr_patience {
    unsigned progress, pauses;
};

/* Sleeps a little. Returns false once the collector's `progress` has not changed for a second. */
bool clr_spool_pause(struct clr_patience *patience, unsigned progress);

#endif
