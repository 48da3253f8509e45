#include "ui/command/depths.h"

#include "ui/command/call.h"

enum { MOST_DEPTHS = 256 };
static const double DEEPEST_DB = 100;

const Option windows_options[] = {
    {"windows", VALUE_NUMBER, "N,…", "128,256,512,1024,2048,4096,8192,16384",
     "the bases' windows: powers of two from 64 to 65536", NULL, 0},
    {0},
};

static bool parse_windows(const char *list, Windows *windows, GError **error)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        guint64 window;
        if (!g_ascii_string_to_unsigned(g_strstrip(*item), 10, SMALLEST_WINDOW, LARGEST_WINDOW,
                                        &window, NULL) ||
            window & (window - 1))
            return fail_usage(error, "--windows: '%s' is not a power of two from %d to %d", *item,
                              SMALLEST_WINDOW, LARGEST_WINDOW);
        *windows |= (Windows)window;
    }
    return true;
}

bool decomposition_parse(const Invocation *invocation, Decomposition *decomposition, GError **error)
{
    *decomposition = (Decomposition){.depths = g_array_new(false, false, sizeof(Depth)),
                                     .exact = invocation_has(invocation, "exact")};
    const char *atoms = invocation_text(invocation, "atoms");
    guint64 most_atoms = SIZE_MAX;
    if (atoms && !g_ascii_string_to_unsigned(atoms, 10, 1, INT32_MAX, &most_atoms, NULL))
        return fail_usage(error, "--atoms: '%s' is not a whole number from 1 to %d", atoms,
                          INT32_MAX);
    const bool by_srr = !atoms || invocation_has(invocation, "srr");
    decomposition->typed = g_strsplit(by_srr ? invocation_text(invocation, "srr") : " ", ",", -1);
    if (g_strv_length(decomposition->typed) > MOST_DEPTHS)
        return fail_usage(error, "--srr: at most %d depths can be listed", MOST_DEPTHS);
    for (char **typed = decomposition->typed; *typed; typed++) {
        Depth depth = {INFINITY, most_atoms};
        g_strstrip(*typed);
        if (by_srr && !number_parse("srr", *typed, 0.01, DEEPEST_DB, &depth.srr_db, error))
            return false;
        g_array_append_val(decomposition->depths, depth);
    }
    double rate;
    if (!setting_parse(SETTING_RATE, invocation_text(invocation, "rate"), &rate, error))
        return false;
    decomposition->rate = (int)rate;
    return parse_windows(invocation_text(invocation, "windows"), &decomposition->windows, error);
}

void decomposition_clear(Decomposition *decomposition)
{
    g_clear_pointer(&decomposition->depths, g_array_unref);
    g_strfreev(decomposition->typed);
}
