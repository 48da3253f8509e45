libsupport_a_SOURCES += %D%/support.c %D%/support.h
