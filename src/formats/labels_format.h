/* What a label format provides, and what it may use. Each is one file and one row in labels.c. */
#pragma once

#include "src/base/path.h"
#include "src/formats/columns.h"
#include "src/formats/label.h"
#include "src/formats/labels.h"
#include "src/formats/listing.h"

typedef struct {
    TextPlace place;
    const char *text;
    const char *first_line; /* that is neither blank nor a comment */
    bool format_given;      /* by the caller or the file's name, and not by its content */
    GPtrArray *recordings;  /* names in order of appearance; "" for none */
    GHashTable *spans;      /* a name → its GArray of TimelineSpan */
    GStringChunk *texts;
    size_t count;
    double start_sum_s, end_sum_s;               /* over the spans so far */
    const char *(*translate)(const char *label); /* a format's words into ours, or NULL */
} LabelReader;

typedef struct {
    const char *name;
    const char *extension;
    bool names_recordings; /* and so may hold several */
    bool (*fits)(const LabelReader *reader);
    bool (*read)(LabelReader *reader, GError **error);
    void (*write)(GString *out, const Timeline *const *timelines, size_t count);
} LabelFormat;

extern const LabelFormat AUDACITY_LABELS, CSV_LABELS, DCASE_LABELS, INA_LABELS, LAB_LABELS,
    MUSPEAK_LABELS, RTTM_LABELS, TEXTGRID_LABELS;
extern const LabelFormat *const LABEL_FORMATS[]; /* NULL-terminated */

/* The format that the path and `text` point to, or NULL. */
const LabelFormat *labels_recognise(const char *path, const char *text);
GPtrArray *labels_parse(const char *path, const char *text, const char *format, GError **error);

/* The first span whose times or label differ; −1 if none does. */
ssize_t labels_first_difference(const Timeline *a, const Timeline *b);

void reader_start(LabelReader *reader, const char *path, const char *text);
void reader_clear(LabelReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LabelReader, reader_clear)
GPtrArray *reader_finish(LabelReader *reader, GError **error);

/* Sets `first_line` as if that many lines with content were not there. */
void reader_sample(LabelReader *reader, int skipped);

/* Calls `take` on each line that is neither blank nor a comment, trimmed. */
typedef bool LineFn(LabelReader *reader, char *line, GError **error);
bool reader_each_line(LabelReader *reader, LineFn *take, GError **error);

/* The trimmed fields between tabs; free them with g_strfreev. */
char **split_tabs(const char *line);

/* Cuts the first word off `*line`; "" when there is none left. */
char *next_word(char **line);

/* Whether `fields` has the given shape, with 't' for a time, 'w' for anything else and '*' for
 * either. */
bool has_shape(char *const *fields, const char *shape);

/* A confirmed span, still without its label. `end` is a duration if `by_duration`. */
bool reader_span(LabelReader *reader, const char *start, const char *end, bool by_duration,
                 TimelineSpan *span, GError **error);

/* A span with no label or no length adds only its recording, which may be NULL. */
bool reader_add(LabelReader *reader, const char *recording, TimelineSpan span, GError **error);

/* Both steps, for the usual start, end and label. Only a point may lack its label. */
bool reader_add_fields(LabelReader *reader, const char *recording, const char *start,
                       const char *end, const char *label, GError **error);

/* Calls `put` on each part of each label, for formats whose spans may overlap. */
typedef void SpanFn(GString *out, const char *recording, TimelineSpan span);
void write_split(GString *out, const Timeline *timeline, const char *recording, SpanFn *put);

/* Appends a time, with a decimal point in every locale, and then `after`. */
void write_time(GString *out, double seconds, const char *after);

/* Appends recording, start, end and label as fields of a table, without ending the row. */
void write_fields(GString *out, const char *recording, TimelineSpan span, const char *separator);
