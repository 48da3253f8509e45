/* Stands in for the views that are not built yet. Remove it with its last user. */
#pragma once

#include "ui/tui/draw.h"
#include "ui/tui/views.h"

static inline void placeholder_draw(G_GNUC_UNUSED View *view, Cells *cells, Rect area)
{
    draw_advice(cells, area, "This view is not built yet", "Esc\tgo back");
}

static inline View *placeholder_new(Bench *bench, const char *title)
{
    static const ViewOps OPS = {.draw = placeholder_draw};
    View *view = view_new(bench, &OPS, sizeof(View), "%s", title);
    view->ready = true;
    return view;
}
