/* Starting commands, and showing what comes of them.
 *
 * A command's own view shows while it runs. If that view still shows when the command ends, the
 * outcome takes its place. A user who has moved on gets only a message. */
#include "ui/tui/bench_private.h"

#include "ui/tui/views.h"

#include <inttypes.h>
#include <string.h>

static void start(Bench *bench, Invocation *parsed, const GError *error, bool quiet)
{
    g_autoptr(Invocation) invocation = parsed;
    if (!invocation) {
        bench_complain(bench, "%s", error->message);
    } else if (invocation->help || !invocation->command) {
        g_autoptr(Cells) size = display_blank(bench->display);
        g_autofree char *help = command_help(invocation->command, CLAMP(size->width - 2, 40, 100));
        bench_open(bench,
                   text_view_new(
                       bench, invocation->command ? invocation->command->name : "Commands", help));
    } else if (!g_str_equal(invocation->workspace, bench->invocation->workspace)) {
        bench_complain(bench, "This workbench is on %s. Start another for %s.",
                       bench->invocation->workspace, invocation->workspace);
    } else {
        Run run = {.line = invocation_line(invocation), .quiet = quiet};
        const char *latest = *bench_names(bench, VALUE_JOB);
        run.after = latest ? g_ascii_strtoll(latest, NULL, 10) : 0;
        run.job = queue_submit(bench->queue, g_steal_pointer(&invocation));
        g_array_append_val(bench->runs, run);
        bench->beat++;
        if (!quiet)
            bench_open(bench, job_view_new(bench, run.job, 0));
    }
}

void bench_run(Bench *bench, const char *line)
{
    g_autofree char *bare = g_strstrip(g_strdup(line));
    if (g_strv_contains((const char *[]){"q", "quit", "exit", NULL}, bare)) {
        bench_quit(bench_top(bench), K_NONE);
        return;
    }
    g_autoptr(GError) error = NULL;
    Invocation *invocation = invocation_parse_line(line, bench->invocation, &error);
    start(bench, invocation, error, false);
}

static void run_words(Bench *bench, const char *const *words, bool quiet)
{
    g_autoptr(GError) error = NULL;
    Invocation *invocation = invocation_parse(words, bench->invocation, &error);
    start(bench, invocation, error, quiet);
}

void bench_run_words(Bench *bench, const char *const *words)
{
    run_words(bench, words, false);
}

void bench_run_quietly(Bench *bench, const char *const *words)
{
    run_words(bench, words, true);
}

void bench_grant(Bench *bench, const Wish *wish)
{
    switch (wish->kind) {
    case WISH_NONE:
        break;
    case WISH_DATASET:
        bench_open_in(bench, TAB_DATASETS, dataset_view_new(bench, wish->name));
        break;
    case WISH_RESULT:
        bench_show_root(bench, TAB_RESULTS);
        bench_open(bench, wish->id ? result_view_new(bench, wish->id) : NULL);
        break;
    case WISH_DICTIONARY:
        bench_open_in(bench, TAB_DICTIONARIES, dictionary_view_new(bench, wish->name));
        break;
    case WISH_ATOMS:
        bench_open_in(bench, TAB_ATOMS, atoms_view_of_line(bench, wish->line));
        break;
    case WISH_TIMELINE:
        bench_show_root(bench, TAB_TIMELINE);
        bench_open(bench, wish->id ? timeline_view_new(bench, wish->id) : NULL);
        break;
    }
}

static bool has_wish(const Job *job)
{
    return job_wish(job) && job_wish(job)->kind != WISH_NONE;
}

bool job_has_ended(const Job *job)
{
    return job_state(job) > JOB_RUNNING;
}

bool run_is_at_work(const Run *run)
{
    return !job_has_ended(run->job) &&
           (!run->quiet || job_invocation(run->job)->command->flags & COMMAND_JOB);
}

bool run_has_outcome(const Job *job)
{
    return job_has_ended(job) && (has_wish(job) || job_outputs(job)->len);
}

void run_show_outcome(Bench *bench, const Job *job)
{
    if (has_wish(job))
        bench_grant(bench, job_wish(job));
    else if (job_outputs(job)->len)
        bench_open(bench, output_view_new(bench, job));
}

/* The last few notices, and the error. */
static void tell(Bench *bench, const Run *run, const char *otherwise)
{
    enum { MOST_TOLD = 2 };
    g_autofree char *notices = g_strchomp(job_notices(run->job));
    const char *from = notices + strlen(notices);
    for (int lines = 0; from > notices && (from[-1] != '\n' || ++lines < MOST_TOLD);)
        from--;
    const char *more = from > notices ? " (more in Jobs)" : "";
    if (job_state(run->job) == JOB_CANCELLED)
        bench_say(bench, "Cancelled: %s", run->line);
    else if (job_error(run->job))
        bench_complain(bench, "%s%s", job_error(run->job), *notices ? " (more in Jobs)" : "");
    else if (*from || otherwise)
        bench_say(bench, "%s%s", *from ? from : otherwise, more);
}

static void conclude(Bench *bench, const Run *run)
{
    View *top = bench_top(bench);
    const JobState state = job_state(run->job);
    if (run->quiet) {
        tell(bench, run, NULL);
    } else if (!view_follows_job(top, run->job) || bench->asking) {
        if (state == JOB_FAILED)
            bench_complain(bench, "%s failed: %s", job_invocation(run->job)->command->name,
                           job_error(run->job));
        else if (state == JOB_DONE)
            bench_say(bench, "Done, and waiting in Jobs: %s", run->line);
    } else if (state == JOB_FAILED && !run_has_outcome(run->job)) {
        bench_close(top);
        if (view_is_form(bench_top(bench)))
            form_refuse(bench_top(bench), job_error(run->job));
        else
            tell(bench, run, NULL);
    } else if (state != JOB_CANCELLED) {
        do {
            bench_close(top);
            top = bench_top(bench);
        } while (view_is_form(top) || view_is_menu(top) || view_is_browser(top));
        tell(bench, run, run_has_outcome(run->job) ? NULL : "Done.");
        run_show_outcome(bench, run->job);
    }
}

void runs_collect(Bench *bench)
{
    for (guint i = 0; i < bench->runs->len; i++) {
        Run *run = &g_array_index(bench->runs, Run, i);
        if (run->ended || !job_has_ended(run->job))
            continue;
        run->ended = true;
        bench->beat++;
        watch_poke(bench->watch);
        conclude(bench, run);
    }
}
