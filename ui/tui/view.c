#include "ui/tui/view.h"

#include "ui/tui/bench_private.h"
#include "ui/tui/sheet.h"

void *view_new(Bench *bench, const ViewOps *ops, size_t size, const char *title_format, ...)
{
    View *view = g_malloc0(size);
    va_list arguments;
    va_start(arguments, title_format);
    *view = (View){.ops = ops, .bench = bench, .title = g_strdup_vprintf(title_format, arguments)};
    va_end(arguments);
    return view;
}

void view_set_title(View *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *title = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(view->title);
    view->title = title;
}

void view_free(View *view)
{
    if (!view)
        return;
    loads_forget(view);
    if (view->ops->clear)
        view->ops->clear(view);
    g_free(view->title);
    g_free(view->problem);
    g_free(view);
}

const Binding *binding_find(const Binding *bindings, const View *view, Key key)
{
    for (const Binding *binding = bindings; binding && binding->keys; binding++)
        if (keys_include(binding->keys, key) && (!binding->applies || binding->applies(view)))
            return binding;
    return NULL;
}

bool view_has_row(const View *view)
{
    return view->sheet && sheet_row(view->sheet) >= 0;
}
