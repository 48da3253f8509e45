#include "src/formats/columns.h"

const char *const FILE_COLUMN_NAMES[] = {"file",     "filename", "slice_file_name", "path",
                                         "filepath", "fname",    "audio",           NULL};
const char *const START_COLUMN_NAMES[] = {"start", "start_s", "start_time", "start_seconds",
                                          "onset", "begin",   NULL};

bool columns_find(const Table *table, const char *path, bool needs_label, SpanColumns *columns,
                  GError **error)
{
    static const char *const label[] = {"label",       "labels",      "class", "category",
                                        "event_label", "scene_label", NULL};
    static const char *const end[] = {"end",  "end_s",  "end_time", "end_seconds",
                                      "stop", "offset", NULL};
    static const char *const duration[] = {"duration", "duration_s", NULL};
    if (!csv_column(table, path, FILE_COLUMN_NAMES, &columns->file, error) ||
        !csv_column(table, path, label, &columns->label, error) ||
        !csv_column(table, path, START_COLUMN_NAMES, &columns->start, error) ||
        !csv_column(table, path, end, &columns->end, error) ||
        !csv_column(table, path, duration, &columns->duration, error))
        return false;
    /* Beside a duration, librosa's users call the start "offset"; DCASE calls the end that. */
    if (columns->start < 0 && csv_column_is(table, columns->end, "offset")) {
        columns->start = columns->end;
        columns->end = -1;
    }
    return !needs_label || columns->label >= 0 ||
           fail(error, "%s: the header has no column 'label' (or 'class' or 'category')", path);
}
