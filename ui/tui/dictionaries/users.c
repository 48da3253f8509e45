/* The clips that use an atom most. */
#include "ui/tui/dictionaries/dictionary.h"

#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/player.h"
#include "ui/tui/sheet.h"

typedef struct {
    View view;
    Codebook *codebook;
    Usage *usage;
    int atom;
    GPtrArray *clips; /* UserClip: one for each row */
} Users;

static double share_of(const UserClip *clip, int atom)
{
    return (double)user_clip_use(clip, atom)->frames / clip->frames;
}

static int compare_shares(const void *a, const void *b, void *atom)
{
    const double first = share_of(*(UserClip *const *)a, *(int *)atom);
    const double second = share_of(*(UserClip *const *)b, *(int *)atom);
    return (first < second) - (first > second);
}

static size_t best_sample(const Users *self, const UserClip *clip)
{
    return (size_t)user_clip_use(clip, self->atom)->best_frame *
           (size_t)self->codebook->dictionary->atoms->columns;
}

static Table *tabulate(Users *self)
{
    for (guint i = 0; i < self->usage->clips->len; i++) {
        UserClip *clip = &g_array_index(self->usage->clips, UserClip, i);
        if (user_clip_use(clip, self->atom))
            g_ptr_array_add(self->clips, clip);
    }
    g_ptr_array_sort_with_data(self->clips, compare_shares, &self->atom);
    Table *table = table_new("clip,class,use:1,frames:0,strongest_s:3");
    for (guint i = 0; i < self->clips->len; i++) {
        const UserClip *clip = self->clips->pdata[i];
        table_put_text(table, clip->item->name);
        table_put_text(table, self->usage->corpus->classes->pdata[clip->item->label]);
        table_put_number(table, 100 * share_of(clip, self->atom));
        table_put_number(table, user_clip_use(clip, self->atom)->frames);
        table_put_number(table, (double)best_sample(self, clip) / self->codebook->dictionary->rate);
    }
    return table;
}

static const UserClip *chosen(const View *view)
{
    return ((const Users *)view)->clips->pdata[sheet_row(view->sheet)];
}

static void open_code(View *view, G_GNUC_UNUSED Key key)
{
    const Users *self = (Users *)view;
    const UserClip *clip = chosen(view);
    g_autoptr(Tape) tape =
        tape_of_clip(&(Clip){.source = clip->item->source}, self->codebook->dictionary->rate);
    const CodeRequest request = {self->codebook, tape, best_sample(self, clip), self->atom, false};
    bench_open(view->bench, code_view_new(view->bench, clip->item->name, request));
}

static void take_clip(View *view, Key key)
{
    const Item *item = chosen(view)->item;
    const AtomsRequest request = {.clip.source = item->source, .title = item->name};
    if (key == 'p')
        player_play_clip(view, &request.clip, item->name);
    else
        bench_open(view->bench, atoms_view_new(view->bench, &request));
}

static void draw(View *view, Cells *cells, Rect area)
{
    if (((Users *)view)->clips->len)
        sheet_draw(view->sheet, cells, area);
    else
        draw_advice(cells, area, "No clip uses this atom", "Esc\tchoose another");
}

static char *status(const View *view)
{
    const Users *self = (const Users *)view;
    return g_strdup_printf("used by %u of %u clips", self->clips->len, self->usage->clips->len);
}

static void clear(View *view)
{
    Users *self = (Users *)view;
    sheet_free(view->sheet);
    codebook_unref(self->codebook);
    usage_unref(self->usage);
    g_ptr_array_unref(self->clips);
}

View *users_view_new(Bench *bench, Codebook *codebook, Usage *usage, int atom)
{
    static const Binding BINDINGS[] = {
        {"Enter", "code", "the code of the frame where the atom is strongest", open_code,
         view_has_row},
        {"p", "play", "play the clip", take_clip, view_has_row},
        {"a", "atoms", "the clip's MDCT atoms", take_clip, view_has_row},
        {0},
    };
    static const ViewOps OPS = {
        .about = "Use is the percentage of the clip's frames whose OMP code holds the atom.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .clear = clear,
    };
    Users *self = view_new(bench, &OPS, sizeof *self, "atom %d", atom);
    self->codebook = codebook_ref(codebook);
    self->usage = usage_ref(usage);
    self->atom = atom;
    self->clips = g_ptr_array_new();
    self->view.sheet = sheet_new(
        &self->view,
        (SheetOptions){.columns = "clip<,class*,use=use %,frames?,strongest_s=strongest at?"});
    sheet_set_table(self->view.sheet, tabulate(self));
    self->view.ready = true;
    return &self->view;
}
