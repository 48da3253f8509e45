#include "tests/screen/scene.h"

void scene_prepare(void)
{
    if (g_file_test("atomscope.db", G_FILE_TEST_EXISTS))
        return;
    test_write_corpus("set", 4, 1.5);
    test_write_sound("set/speech/" WIDE_NAME, "music", 99, 1.5);
    run_ok("dataset add set set");
    run_ok("evaluate set --folds 2 --features sar+scc,mfcc --classifier lda --snr clean,0");
    run_ok("evaluate set --folds 2 --features sar --classifier lda --srr 3,6");
}

Terminal *scene_open(int width, int height, const char *line)
{
    scene_prepare();
    Terminal *terminal = terminal_new(width, height);
    terminal_run(terminal, line);
    terminal_wait(terminal, "Classes of set");
    return terminal;
}
