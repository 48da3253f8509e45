/* Results as one line of text, so that a test states the whole outcome at once. An error is
 * described by its message. The caller frees each description. */
#pragma once

#include "src/formats/labels.h"
#include "src/formats/listing.h"
#include "tests/support/support.h"

/* "2-12.5 speech; 12.5-20 music" */
static inline char *describe_timeline(const Timeline *timeline)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < timeline->spans->len; i++) {
        const TimelineSpan span = timeline_span(timeline, i);
        g_string_append_printf(text, "%s%.15g-%.15g %s", i ? "; " : "", span.start_s, span.end_s,
                               span.label);
    }
    return g_string_free(text, false);
}

/* "name label group fold 0-2; …", less what is not given. */
static inline char *describe_choice(const char *path, ListingRules rules, TestTask *task)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Listing) listing = listing_choose(path, rules, task->task.progress, &error);
    if (!listing)
        return g_strdup(error->message);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < listing->entries->len; i++) {
        const ListingEntry entry = g_array_index(listing->entries, ListingEntry, i);
        g_string_append_printf(text, "%s%s %s", i ? "; " : "", entry.name, entry.label);
        if (entry.group)
            g_string_append_printf(text, " %s", entry.group);
        if (entry.fold)
            g_string_append_printf(text, " %s", entry.fold);
        if (entry.start_s > 0 || entry.end_s > 0)
            g_string_append_printf(text, " %g-%g", entry.start_s, entry.end_s);
    }
    return g_string_free(text, false);
}

static inline char *describe_listing(const char *path, const char *group_by, TestTask *task)
{
    return describe_choice(path, (ListingRules){.group_by = group_by}, task);
}

#define assert_described(description, wanted)    \
    G_STMT_START                                 \
    {                                            \
        g_autofree char *found_ = (description); \
        g_assert_cmpstr(found_, ==, wanted);     \
    }                                            \
    G_STMT_END

#define assert_mentions(description, part)       \
    G_STMT_START                                 \
    {                                            \
        g_autofree char *found_ = (description); \
        assert_contains(found_, part);           \
    }                                            \
    G_STMT_END

static inline void write_bytes(const char *path, const void *bytes, size_t size)
{
    remove(path);
    g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0644, NULL));
}

/* `encoding` is "UTF-16LE" or "UTF-16BE". */
static inline void write_wide(const char *path, const char *text, const char *encoding)
{
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", text, NULL);
    size_t size;
    g_autofree char *wide = g_convert(marked, -1, encoding, "UTF-8", NULL, &size, NULL);
    write_bytes(path, wide, size);
}
