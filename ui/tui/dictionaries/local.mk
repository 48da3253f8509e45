libinterface_a_SOURCES += %D%/dictionaries.c
