libinterface_a_SOURCES += %D%/atoms.c
