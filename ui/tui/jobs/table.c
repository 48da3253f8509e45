#include "ui/tui/jobs/jobs.h"

#include "ui/report/text.h"
#include "ui/tui/bench_private.h"
#include "ui/tui/draw.h"

static const Run *run_at(const Bench *bench, guint index)
{
    return &g_array_index(bench->runs, Run, index);
}

static size_t record_count(const Bench *bench)
{
    return bench->overview.jobs ? table_rows(bench->overview.jobs) : 0;
}

static int64_t record_id(const Bench *bench, size_t row)
{
    return (int64_t)table_cell(bench->overview.jobs, row, 0).number;
}

/* The latest run that works on this record. */
static const Run *run_of_record(const Bench *bench, int64_t id)
{
    for (guint i = bench->runs->len; i-- > 0;)
        if (job_id(run_at(bench, i)->job) == id)
            return run_at(bench, i);
    return NULL;
}

Job *jobs_own(const Bench *bench, int64_t id)
{
    const Run *run = id < 0 ? run_at(bench, (guint)(-1 - id)) : run_of_record(bench, id);
    return run ? run->job : NULL;
}

int64_t jobs_id(const Bench *bench, const Job *job)
{
    const int64_t id = job_id(job);
    for (size_t row = record_count(bench); id && row-- > 0;)
        if (record_id(bench, row) == id)
            return id;
    guint index = 0;
    while (run_at(bench, index)->job != job)
        index++;
    return -1 - (int64_t)index;
}

static void add_work(Workload *work, double fraction, double seconds_left)
{
    work->count++;
    work->fraction += isnan(fraction) ? 0 : fraction;
    work->seconds_left = fmax(work->seconds_left, seconds_left);
}

Workload jobs_workload(const Bench *bench)
{
    Workload work = {0, 0, NAN};
    for (guint i = 0; i < bench->runs->len; i++) {
        const Run *run = run_at(bench, i);
        if (run_is_at_work(run))
            add_work(&work, progress_fraction(job_progress(run->job)),
                     progress_seconds_left(job_progress(run->job)));
    }
    const Table *records = bench->overview.jobs;
    for (size_t row = 0; row < record_count(bench); row++)
        if (job_row_is_active(records, row) && !run_of_record(bench, record_id(bench, row)))
            add_work(&work, table_get(records, row, "progress").number / 100,
                     table_get(records, row, "seconds_left").number);
    work.fraction /= (double)MAX(work.count, 1);
    return work;
}

static void put_left(Table *table, double seconds)
{
    g_autofree char *clock = isfinite(seconds) ? text_clock(seconds) : NULL;
    table_put(table, (Cell){clock, clock ? seconds : NAN});
}

/* state, progress, left and stage */
static void put_live(Table *table, const Job *job)
{
    const JobState state = job_state(job);
    Progress *progress = job_progress(job);
    g_autofree char *stage = state == JOB_RUNNING ? progress_stage(progress) : NULL;
    table_put_text(table, job_state_name(state));
    table_put_number(table, state == JOB_DONE ? 100 : MIN(100 * progress_fraction(progress), 100));
    put_left(table, state == JOB_RUNNING ? progress_seconds_left(progress) : NAN);
    table_put_text(table, stage);
}

static void put_record(Table *table, const Bench *bench, size_t row)
{
    const Table *records = bench->overview.jobs;
    const Run *run = run_of_record(bench, record_id(bench, row));
    const bool active = job_row_is_active(records, row);
    table_put(table, table_cell(records, row, 0));
    if (run && !job_has_ended(run->job)) {
        put_live(table, run->job);
    } else {
        table_put(table, table_get(records, row, "state"));
        table_put(table, table_get(records, row, "progress"));
        put_left(table, active ? table_get(records, row, "seconds_left").number : NAN);
        table_put_text(table, active ? table_get(records, row, "stage").text : NULL);
    }
    static const char *const REST[] = {"started", "command", "message", "result"};
    for (size_t i = 0; i < G_N_ELEMENTS(REST); i++)
        table_put(table, table_get(records, row, REST[i]));
}

static void put_unrecorded(Table *table, const Bench *bench, guint index)
{
    const Run *run = run_at(bench, index);
    if (run->quiet || jobs_id(bench, run->job) > 0)
        return;
    table_put(table, (Cell){"", -1 - (double)index});
    put_live(table, run->job);
    table_put_text(table, NULL);
    table_put_text(table, run->line);
    table_put_text(table, run->ended ? job_error(run->job) : NULL);
    table_put_text(table, NULL);
}

Table *jobs_table(const Bench *bench)
{
    Table *table = table_new("id:0,state,progress:0,left,stage,started,command,message,result:0");
    guint runs = bench->runs->len;
    for (size_t records = record_count(bench); runs || records;) {
        if (runs && (!records || run_at(bench, runs - 1)->after >= record_id(bench, records - 1)))
            put_unrecorded(table, bench, --runs);
        else
            put_record(table, bench, --records);
    }
    return table;
}

bool jobs_row_is(const Table *jobs, size_t row, JobState state)
{
    return !g_strcmp0(table_get(jobs, row, "state").text, job_state_name(state));
}

Style jobs_row_style(const Table *jobs, size_t row)
{
    if (job_row_is_active(jobs, row))
        return STYLE(STYLE_BOLD);
    return jobs_row_is(jobs, row, JOB_DONE) ? STYLE(0) : STYLE_WARNING;
}
