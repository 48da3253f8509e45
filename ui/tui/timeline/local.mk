libinterface_a_SOURCES += %D%/timelines.c %D%/timelines.h %D%/editor.c %D%/editor.h %D%/edits.c
