libsupport_a_SOURCES += %D%/program.c %D%/program.h %D%/support.c %D%/support.h
EXTRA_DIST += %D%/tsan.supp
