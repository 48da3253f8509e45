#include "ui/tui/atoms/judge.h"

Judge *judge_new(Model *model, const char *name)
{
    return model ? g_atomic_rc_box_dup(sizeof(Judge), &((Judge){model, g_strdup(name)})) : NULL;
}

Judge *judge_ref(Judge *judge)
{
    return judge ? g_atomic_rc_box_acquire(judge) : NULL;
}

static void judge_clear(void *data)
{
    Judge *judge = data;
    model_free(judge->model);
    g_free(judge->name);
}

void judge_unref(Judge *judge)
{
    if (judge)
        g_atomic_rc_box_release_full(judge, judge_clear);
}

const char *judge_class(const Judge *judge, int label)
{
    return label < 0 ? "silence" : judge->model->classes->pdata[label];
}
