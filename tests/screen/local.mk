libsupport_a_SOURCES += tests/support/terminal.c tests/support/terminal.h %D%/pty.c %D%/pty.h \
	%D%/scene.c %D%/scene.h
check_PROGRAMS += %D%/test_sheet %D%/test_views %D%/test_work %D%/test_random_keys
EXTRA_PROGRAMS += tests/bench/bench_screen
