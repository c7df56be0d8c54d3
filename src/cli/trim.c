#include "cli/cli.h"
#include "triage/workshop.h"

static char *output;
static char *launches;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The trace to write", "PART"},
    {"launches", 0, 0, G_OPTION_ARG_FILENAME, &launches,
     "The launches to keep, counted from 0: 7, 7-9 or 7-", "A-B"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary = "Write a trace of some launches. It starts with the memory that they use, and "
               "expects what they "
               "write, both as this device gives them.\n"
               "Exit: 0 written; 1 the replay crashed or hung; 2 bad input; 125 cannot run on this "
               "device.",
    .example = "clreplay trim app.cltrace --launches 5000-5010 -o part.cltrace",
    .options = {options, device_option_entries},
};

static int parse_launches(uint64_t *first, uint64_t *last, struct clr_error *err)
{
    g_auto(GStrv) ends = g_strsplit(launches ? launches : "", "-", 2);

    *last = UINT64_MAX;
    if (!ends[0] || !g_ascii_string_to_unsigned(ends[0], 10, 0, INT64_MAX, first, NULL) ||
        ((!ends[1] || *ends[1]) && !g_ascii_string_to_unsigned(ends[1] ? ends[1] : ends[0], 10,
                                                               *first, INT64_MAX, last, NULL)))
        return clr_fail(
            err, CLR_BAD_INPUT,
            "--launches takes A, A-B or A-, counting upwards; see `clreplay trim --help`");
    return 0;
}

static int trim(struct clr_workshop *workshop, const char *trace, struct clr_error *err)
{
    g_autofree char *cut = NULL;
    g_autofree char *fresh = NULL;
    uint64_t first;
    uint64_t last;

    if (parse_launches(&first, &last, err) < 0 ||
        !clr_supervisor_choose(workshop->supervisor, trace, err) ||
        clr_workshop_open(workshop, err) < 0 ||
        !(cut = clr_workshop_cut(workshop, trace, first, last, err)) ||
        !(fresh = clr_workshop_refresh(workshop, cut, err)))
        return -1;
    return clr_workshop_deliver(fresh, output, err);
}

int command_trim(int argc, char **argv)
{
    struct clr_workshop workshop;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0 ||
        check_output(output, "PART", argv[1], &err) < 0)
        return report(&err);
    workshop = (struct clr_workshop){start_supervisor(false), replay_options.timeout};
    status = trim(&workshop, argv[1], &err);
    clr_supervisor_free(workshop.supervisor);
    clr_workshop_close(&workshop);
    if (status < 0)
        return report(&err);
    if (wants_json)
        print_json(json_pack("{ss so}", "status", "written", "output", json_text(output)));
    else
        say("wrote %s", output);
    return CLR_OK;
}
