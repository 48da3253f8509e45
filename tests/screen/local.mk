libsupport_a_SOURCES += tests/support/terminal.c tests/support/terminal.h %D%/pty.c %D%/pty.h \
	%D%/scene.c %D%/scene.h
check_PROGRAMS += %D%/test_sheet %D%/test_views %D%/test_work %D%/test_random_keys \
	%D%/test_atoms %D%/test_dictionaries
EXTRA_PROGRAMS += tests/bench/bench_screen tests/bench/bench_atoms
