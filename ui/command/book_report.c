#include "ui/command/book_report.h"

Table *book_table(Book book, int rate)
{
    Table *table = table_new("window:0,frame:0,bin:0,amplitude,time_s:6,frequency_hz:3");
    for (size_t i = 0; i < book.count; i++) {
        const Atom atom = book.atoms[i];
        const double values[] = {atom.window,
                                 atom.frame,
                                 atom.bin,
                                 atom.amplitude,
                                 atom_time_s(atom, rate),
                                 atom_frequency_hz(atom, rate)};
        for (size_t v = 0; v < G_N_ELEMENTS(values); v++)
            table_put_number(table, values[v]);
    }
    return table;
}

Box atom_box(Atom atom, int rate, float loudest)
{
    const double hop_s = atom.window / 2.0 / rate, bin_hz = (double)rate / atom.window;
    return (Box){(float)(atom.frame * hop_s), (float)((atom.frame + 1) * hop_s),
                 (float)(atom.bin * bin_hz), (float)((atom.bin + 1) * bin_hz),
                 20 * log10f(fabsf(atom.amplitude) / loudest)};
}

Figure *book_figure(Book book, int rate, double seconds, const char *title)
{
    float loudest = 0;
    for (size_t i = 0; i < book.count; i++)
        loudest = MAX(loudest, fabsf(book.atoms[i].amplitude));
    g_autofree Box *boxes = g_new(Box, book.count);
    float top_hz = 100;
    for (size_t i = 0; i < book.count; i++) {
        boxes[i] = atom_box(book.atoms[i], rate, loudest);
        top_hz = MAX(top_hz, boxes[i].top);
    }
    Figure *figure = figure_new();
    Panel *panel = figure_add_panel(figure, title, (Axis){.label = "Time (s)", .to = seconds},
                                    (Axis){.label = "Frequency (Hz)", .to = top_hz}, 1);
    panel_add_boxes(panel, (Axis){.label = "Amplitude (dB)"}, boxes, book.count, -1);
    return figure;
}
