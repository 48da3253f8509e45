libinterface_a_SOURCES += \
	%D%/dictionary.c %D%/dictionary.h %D%/list.c %D%/pages.c %D%/users.c
