/* The sheet's state, for its own files and the framework. */
#pragma once

#include "ui/tui/sheet.h"

typedef struct {
    int index; /* in the table */
    char *heading;
    bool numeric, elastic, cut_start, optional;
    int natural; /* the widest text seen so far */
    int width;   /* at the last drawing; 0 if it was left out */
    int x;       /* likewise; −1 if it was scrolled away */
} SheetColumn;

/* A table and the columns to show, shared by reference count with the loads that read it. They
 * touch only the table, and the columns' `index` and `heading`. */
typedef struct {
    Table *table;
    SheetColumn *columns;
    int count;
} Content;

Content *content_new(Table *table, const char *columns);
Content *content_ref(Content *content);
void content_unref(Content *content);

/* The rows that pass `filter`, as uint32_t, sorted by the column `sort` if there is one. NULL if
 * `progress`, which may be NULL, is cancelled. */
typedef struct Progress Progress;
GArray *content_arrange(const Content *content, const char *filter, const char *sort,
                        bool descending, const Progress *progress);

/* A copy of some rows; a NULL `order` takes them all. */
Table *table_select(const Table *table, const GArray *order);

struct Sheet {
    View *view;
    SheetOptions options;
    Content *content;
    Content *wanted; /* the latest given, which may still be being arranged */
    GArray *order;   /* uint32_t; replaced, and never changed */
    char *filter, *sort;
    bool descending, to_top;
    uint8_t *marks; /* [table row] */
    size_t marked;
    size_t cursor, top;       /* places in `order` */
    int column, first_column; /* among those shown */
    Rect rect;                /* at the last drawing */
};

extern const Binding sheet_bindings[];

/* The filter, the marks and the place, for the breadcrumb's corner; the caller frees it. */
char *sheet_status(const Sheet *sheet);

/* Moves the cursor. Returns whether it was there already. */
bool sheet_click(Sheet *sheet, int x, int y);
