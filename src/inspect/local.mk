libengine_a_SOURCES += \
	%D%/breakdown.c %D%/breakdown.h %D%/outline.c %D%/outline.h %D%/selection.c %D%/selection.h \
	%D%/sieve.c %D%/sieve.h %D%/tape.c %D%/tape.h
