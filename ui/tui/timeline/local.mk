libinterface_a_SOURCES += %D%/timeline.c
