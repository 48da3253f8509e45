#include "db/datasets.h"
#include "db/jobs.h"
#include "src/base/path.h"
#include "ui/command/signing.h"
#include "ui/command/stored.h"
#include "ui/report/text.h"

static int64_t job_operand(Call *call, GError **error)
{
    int64_t id = 0;
    if (!g_ascii_string_to_signed(call_operand(call, 0), 10, 1, INT64_MAX, &id, NULL))
        fail_usage(error, "'%s' is no job's number; `jobs` lists them", call_operand(call, 0));
    return id;
}

static bool run_jobs(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    if (!workspace)
        return false;
    if (!call_operand(call, 0))
        return call_show(call, job_list(workspace, error), NULL, error);
    const int64_t id = job_operand(call, error);
    g_autofree char *log = id ? job_log(workspace, id, error) : NULL;
    if (!log)
        return false;
    g_auto(GStrv) lines = g_strsplit(g_strchomp(log), "\n", -1);
    Table *table = table_new("notice");
    for (char **line = lines; *line; line++)
        table_put_text(table, *line);
    return call_show(call, table, NULL, error);
}

static bool find_job(Call *call, GBytes *key, JobLine *job, GError **error)
{
    const int64_t id = job_operand(call, error);
    Workspace *workspace = id ? call_workspace(call, WORKSPACE_READ, error) : NULL;
    return workspace && job_line_read(workspace, id, key, job, error);
}

static bool run_cancel(Call *call, GError **error)
{
    g_auto(JobLine) job = {0};
    Workspace *workspace =
        find_job(call, NULL, &job, error) ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    if (!workspace || !job_request_cancel(workspace, job.id, error))
        return false;
    call_note(call, "cancelling %s", job.command);
    return true;
}

/* The call's own -o takes the place of the stored one, and needs no trust. */
static bool check_writes_nothing(Call *call, const JobLine *job, GError **error)
{
    g_autoptr(Invocation) stored = invocation_parse_line(job->command, call->invocation, error);
    if (!stored)
        return false;
    if (call_has(call, "output"))
        g_hash_table_remove(stored->values, "output");
    const char *option = stored->command ? invocation_written_option(stored) : NULL;
    if (!option)
        return true;
    g_autofree char *path = path_anchored(invocation_text(stored, option), job->directory);
    return fail(
        error,
        "job %" G_GINT64_FORMAT " would write to %s, and nothing shows that you started it; %s",
        job->id, path,
        g_str_equal(option, "output") ? "name another output with -o, or allow it with --force"
                                      : "allow that with --force");
}

static bool run_resume(Call *call, GError **error)
{
    g_autoptr(GBytes) key = signing_key();
    g_auto(JobLine) job = {0};
    return find_job(call, key, &job, error) &&
           (job.is_signed || call_has(call, "force") || check_writes_nothing(call, &job, error)) &&
           call_run_stored(call, job.command, job.directory, job.id, error);
}

/* A copy of `word`, as an absolute path if it names a file. A stored dataset goes before a folder.
 */
static char *anchored(const char *word, ValueKind kind, const char *directory, GStrv datasets)
{
    g_autofree char *path = path_anchored(word, directory);
    const bool may_be_path = kind == VALUE_DICTIONARY || kind == VALUE_MODEL;
    const bool is_data_path =
        (kind == VALUE_DATA || kind == VALUE_DATASET) &&
        (strchr(word, '/') || (g_file_test(path, G_FILE_TEST_EXISTS) &&
                               !g_strv_contains((const char *const *)datasets, word)));
    const bool is_path = kind == VALUE_INPUT || kind == VALUE_OUTPUT || is_data_path ||
                         (may_be_path && g_file_test(path, G_FILE_TEST_IS_REGULAR));
    return is_path ? g_steal_pointer(&path) : g_strdup(word);
}

/* The line as it would be typed in any folder, or NULL if it is no command. */
static char *anchored_line(const char *line, const char *directory, GStrv datasets)
{
    g_autoptr(Invocation) invocation =
        line && directory ? invocation_parse_line(line, NULL, NULL) : NULL;
    if (!invocation || !invocation->command)
        return NULL;
    for (size_t i = 0; i < invocation->operands->len; i++) {
        g_autofree char *typed = invocation->operands->pdata[i];
        const bool names_by_path =
            i == 0 && strchr(typed, '/') && g_str_equal(invocation->command->name, "dataset add");
        invocation->operands->pdata[i] =
            anchored(typed, names_by_path ? VALUE_DATASET : invocation_operand_kind(invocation, i),
                     directory, datasets);
    }
    g_autoptr(GArray) options = command_options(invocation->command);
    g_array_append_vals(options, &(Option){.name = "output", .kind = VALUE_OUTPUT}, 1);
    for (size_t i = 0; i < options->len; i++) {
        const Option option = g_array_index(options, Option, i);
        const char *typed = g_hash_table_lookup(invocation->values, option.name);
        if (typed)
            g_hash_table_insert(invocation->values, (char *)option.name,
                                anchored(typed, option.kind, directory, datasets));
    }
    return invocation_line(invocation);
}

static bool run_history(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_autoptr(Table) history = workspace ? history_table(workspace, error) : NULL;
    g_auto(GStrv) datasets = history ? dataset_names(workspace, error) : NULL;
    if (!datasets)
        return false;
    TableFormat format = call->invocation->format;
    if (call_has(call, "output"))
        table_format_of_path(call_text(call, "output"), &format);
    if (format != FORMAT_TABLE)
        return call_show(call, g_steal_pointer(&history), NULL, error);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < table_rows(history); row++) {
        const char *stored = table_get(history, row, "command").text;
        g_autofree char *line =
            anchored_line(stored, table_get(history, row, "directory").text, datasets);
        if (line)
            g_string_append(text, line);
        else {
            g_string_append(text, "# not a command: ");
            text_append_visible(text, stored ? stored : "", false);
        }
        g_string_append_c(text, '\n');
    }
    return call_print(call, text->str, error);
}

static const Option resume_options[] = {
    {.name = "force", .help = "let someone else's job write the files that its line names"},
    {0},
};

const Command job_commands[] = {
    {.name = "jobs",
     .summary = "list the jobs, or print one job's notices",
     .details = "Every command that may be slow and stores its work is a job, whichever process "
                "runs it. Its state is queued, running, done, failed, cancelled, or interrupted if "
                "its process ended without a word.",
     .examples = "jobs\njobs 1",
     .arguments = {{"ID", VALUE_JOB, .optional = true}},
     .run = run_jobs},
    {.name = "cancel",
     .summary = "stop a job that is queued or running",
     .details = "The job may belong to another process. What it has finished is kept, and `resume` "
                "takes it up again.",
     .examples = "cancel 3",
     .arguments = {{.name = "ID", .kind = VALUE_JOB}},
     .run = run_cancel},
    {.name = "resume",
     .summary = "take up a job where it stopped",
     .details = "Finished clips are not done again, and the output is what the job would have "
                "printed had nothing stopped it. A job writes the files that its line names only "
                "if you started it, since a workspace may come from anyone.",
     .examples = "resume 1",
     .arguments = {{.name = "ID", .kind = VALUE_JOB}},
     .options = {resume_options},
     .flags = COMMAND_FIGURE | COMMAND_OWN_OUTPUT,
     .run = run_resume},
    {.name = "history",
     .summary = "print the commands that made this workspace, as a session file",
     .details = "Paths are made absolute, so `run` plays the file from any folder. In CSV and the "
                "other formats, each command comes as typed, with its folder and time.",
     .examples = "history\nhistory -o study.session",
     .flags = COMMAND_OWN_OUTPUT,
     .run = run_history},
    {0},
};
