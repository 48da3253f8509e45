libinterface_a_SOURCES += %D%/player.c %D%/player.h %D%/speaker.c %D%/speaker.h
