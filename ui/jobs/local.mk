libinterface_a_SOURCES += \
	%D%/fatal.c %D%/fatal.h \
	%D%/queue.c %D%/queue.h %D%/runner.c %D%/runner.h %D%/shell.c %D%/shell.h %D%/ticker.c \
	%D%/ticker.h
