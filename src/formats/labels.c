#include "src/formats/labels_format.h"

#include <string.h>

enum { MOST_LINES_SKIPPED = 3 };

/* In the order in which they are tried on a file: the more particular first. */
const LabelFormat *const LABEL_FORMATS[] = {&TEXTGRID_LABELS, &RTTM_LABELS, &MUSPEAK_LABELS,
                                            &AUDACITY_LABELS, &LAB_LABELS,  &INA_LABELS,
                                            &DCASE_LABELS,    &CSV_LABELS,  NULL};

const char **labels_format_names(void)
{
    const char **names = g_new0(const char *, G_N_ELEMENTS(LABEL_FORMATS));
    for (size_t i = 0; LABEL_FORMATS[i]; i++)
        names[i] = LABEL_FORMATS[i]->name;
    return names;
}

static const LabelFormat *format_named(const char *name, GError **error)
{
    for (const LabelFormat *const *format = LABEL_FORMATS; *format; format++)
        if (g_ascii_strcasecmp(name, (*format)->name) == 0)
            return *format;
    g_autofree const char **names = labels_format_names();
    fail_unknown(error, "label format", name, names);
    return NULL;
}

static const LabelFormat *format_of_path(const char *path)
{
    const size_t length = strlen(path);
    for (const LabelFormat *const *format = LABEL_FORMATS; *format; format++) {
        const size_t ending = strlen((*format)->extension);
        if (length >= ending && !g_ascii_strcasecmp(path + length - ending, (*format)->extension))
            return *format;
    }
    return NULL;
}

const char *labels_format_of_path(const char *path)
{
    const LabelFormat *format = format_of_path(path);
    return format ? format->name : NULL;
}

const char *labels_extension(const char *format, GError **error)
{
    const LabelFormat *found = format_named(format, error);
    return found ? found->extension : NULL;
}

/* Every program writes .txt, .csv and .tsv, so those endings prove nothing. */
static const LabelFormat *format_claimed_by(const char *path)
{
    static const char *const common[] = {".txt", ".csv", ".tsv", NULL};
    const LabelFormat *format = format_of_path(path);
    return format && !g_strv_contains(common, format->extension) ? format : NULL;
}

static const LabelFormat *first_fit(const LabelReader *reader)
{
    for (const LabelFormat *const *format = LABEL_FORMATS; *format; format++)
        if ((*format)->fits(reader))
            return *format;
    return NULL;
}

/* If the first line is at fault, a later one shows the format, whose reader then names the fault.
 */
static const LabelFormat *recognise(LabelReader *reader)
{
    const LabelFormat *format = first_fit(reader);
    if (!format)
        format = format_claimed_by(reader->place.path);
    for (int skipped = 1; !format && skipped <= MOST_LINES_SKIPPED; skipped++) {
        reader_sample(reader, skipped);
        format = first_fit(reader);
    }
    reader_sample(reader, 0);
    return format;
}

const LabelFormat *labels_recognise(const char *path, const char *text)
{
    g_auto(LabelReader) reader;
    reader_start(&reader, path, text);
    return recognise(&reader);
}

GPtrArray *labels_parse(const char *path, const char *text, const char *format, GError **error)
{
    g_auto(LabelReader) reader;
    reader_start(&reader, path, text);
    const LabelFormat *found = format ? format_named(format, error) : recognise(&reader);
    if (format && !found)
        return NULL;
    if (!*reader.first_line)
        return reader_finish(&reader, error);
    if (!found) {
        fail(error,
             "%s: not a label file that is known (Audacity, TextGrid, RTTM, .lab, DCASE, MuSpeak, "
             "inaSpeechSegmenter); a table needs a header such as start,end,label",
             path);
        return NULL;
    }
    reader.format_given = format || found == format_claimed_by(path);
    return found->read(&reader, error) ? reader_finish(&reader, error) : NULL;
}

GPtrArray *labels_read(const char *path, const char *format, GError **error)
{
    g_autofree char *text = text_file_read(path, error);
    return text ? labels_parse(path, text, format, error) : NULL;
}

ssize_t labels_first_difference(const Timeline *a, const Timeline *b)
{
    const size_t count = MIN(a->spans->len, b->spans->len);
    for (size_t i = 0; i < count; i++) {
        const TimelineSpan first = timeline_span(a, i), second = timeline_span(b, i);
        if (first.start_s != second.start_s || first.end_s != second.end_s ||
            !label_equal(first.label, second.label))
            return (ssize_t)i;
    }
    return a->spans->len == b->spans->len ? -1 : (ssize_t)count;
}

/* Asking the reader spares each format a list of what it cannot hold. The name has only the last
 * extension, since the file may get any. */
static bool check_reads_back(const LabelFormat *format, const char *text,
                             const Timeline *const *timelines, size_t count, GError **error)
{
    const char *advice = format == &CSV_LABELS ? "" : "; write csv instead";
    g_autoptr(GPtrArray) read = labels_parse(path_extension(format->extension), text, NULL, NULL);
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        if (timelines[i]->spans->len == 0)
            continue;
        while (read && next < read->len && ((Timeline *)read->pdata[next])->spans->len == 0)
            next++;
        if (!read || next == read->len)
            return fail(error, "the %s format cannot hold these labels or names%s", format->name,
                        advice);
        const ssize_t at = labels_first_difference(timelines[i], read->pdata[next++]);
        if (at >= 0) {
            const TimelineSpan span =
                timeline_span(timelines[i], MIN((size_t)at, timelines[i]->spans->len - 1));
            return fail(error, "the %s format cannot hold the label '%s' at %g s%s", format->name,
                        span.label, span.start_s, advice);
        }
    }
    return true;
}

bool labels_write(FILE *stream, const char *format, const Timeline *const *timelines, size_t count,
                  GError **error)
{
    const LabelFormat *found = format_named(format, error);
    if (!found)
        return false;
    if (count != 1 && !found->names_recordings)
        return fail_usage(error,
                          "the %s format holds one recording, not %zu; write a file for each, or "
                          "csv, dcase or rttm",
                          found->name, count);
    g_autoptr(GString) out = g_string_new(NULL);
    found->write(out, timelines, count);
    if (!check_reads_back(found, out->str, timelines, count, error))
        return false;
    fwrite(out->str, 1, out->len, stream);
    return true;
}
