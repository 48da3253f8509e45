#include "ui/tui/placeholder.h"

View *atoms_root_view_new(Bench *bench)
{
    return placeholder_new(bench, "Atoms");
}

View *atoms_view_new(Bench *bench, const AtomsRequest *request)
{
    return placeholder_new(bench, request->title);
}

View *atoms_view_of_line(Bench *bench, const char *line)
{
    return placeholder_new(bench, line);
}
