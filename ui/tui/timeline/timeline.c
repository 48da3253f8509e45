#include "ui/tui/placeholder.h"

View *timelines_view_new(Bench *bench)
{
    return placeholder_new(bench, "Timeline");
}

View *timeline_view_new(Bench *bench, G_GNUC_UNUSED int64_t id)
{
    return placeholder_new(bench, "timeline");
}
