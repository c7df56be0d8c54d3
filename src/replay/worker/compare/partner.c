#include "replay/worker/compare/partner.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>

static FILE *open_pipe(const char *path, int flags, const char *mode, struct clr_error *err)
{
    int descriptor = clr_open_file(path, flags);
    FILE *pipe =
        descriptor < 0 || fcntl(descriptor, F_SETFL, 0) < 0 ? NULL : fdopen(descriptor, mode);

    if (!pipe)
        clr_error_set(err, CLR_CANNOT_RUN, "cannot open %s: %s", path, g_strerror(errno));
    return pipe;
}

/* Waiting for the other side is no hang. */
static int move(struct clr_partner *partner, bool sends, void *bytes, size_t size,
                struct clr_error *err)
{
    bool has_moved;

    clr_progress_tick(partner->progress, true);
    if (sends)
        has_moved = fwrite(bytes, 1, size, partner->out) == size && fflush(partner->out) == 0;
    else
        has_moved = fread(bytes, 1, size, partner->in) == size;
    clr_progress_tick(partner->progress, false);
    return has_moved ? 0 : clr_fail(err, CLR_CANNOT_RUN, "the other driver's replay ended early");
}

/* Both open the way back first and without a wait, so it is ready once they have met at the other.
 * The follower can read it too, lest the leader's end be a SIGPIPE that looks like its own crash.
 */
int clr_partner_open(struct clr_partner *partner, struct clr_progress *progress,
                     const struct clr_compare_message *job, struct clr_error *err)
{
    *partner = (struct clr_partner){.progress = progress, .leads = job->part == CLR_COMPARE_LEAD};
    if (partner->leads) {
        partner->in = open_pipe(job->reply_pipe, O_RDONLY | O_NONBLOCK, "r", err);
        partner->out = partner->in ? open_pipe(job->pipe, O_WRONLY, "w", err) : NULL;
    } else {
        partner->out = open_pipe(job->reply_pipe, O_RDWR, "w", err);
        partner->in = partner->out ? open_pipe(job->pipe, O_RDONLY, "r", err) : NULL;
    }
    return partner->in && partner->out ? 0 : -1;
}

void clr_partner_close(struct clr_partner *partner)
{
    g_clear_pointer(&partner->in, fclose);
    g_clear_pointer(&partner->out, fclose);
}

int clr_from_leader(struct clr_partner *partner, void *bytes, size_t size, struct clr_error *err)
{
    return move(partner, partner->leads, bytes, size, err);
}

int clr_from_follower(struct clr_partner *partner, void *bytes, size_t size, struct clr_error *err)
{
    return move(partner, !partner->leads, bytes, size, err);
}

/* Both send before they receive, so the slower side never waits. */
int clr_partner_agrees(struct clr_partner *partner, uint64_t digest, bool *agrees,
                       struct clr_error *err)
{
    uint64_t other;

    if (move(partner, true, &digest, sizeof digest, err) < 0 ||
        move(partner, false, &other, sizeof other, err) < 0)
        return -1;
    *agrees = digest == other;
    return 0;
}
