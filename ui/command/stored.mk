libinterface_a_SOURCES += %D%/stored.c %D%/stored.h %D%/result_figures.c %D%/result_figures.h
