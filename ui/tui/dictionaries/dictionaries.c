#include "ui/tui/placeholder.h"

View *dictionaries_view_new(Bench *bench)
{
    return placeholder_new(bench, "Dictionaries");
}

View *dictionary_view_new(Bench *bench, const char *name)
{
    return placeholder_new(bench, name);
}
