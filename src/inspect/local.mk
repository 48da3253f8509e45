libengine_a_SOURCES += \
	%D%/ballot.c %D%/ballot.h %D%/breakdown.c %D%/breakdown.h %D%/code_steps.c %D%/code_steps.h \
	%D%/outline.c %D%/outline.h %D%/selection.c %D%/selection.h %D%/sieve.c %D%/sieve.h \
	%D%/spectrum.c %D%/spectrum.h %D%/tape.c %D%/tape.h \
	%D%/usage.c %D%/usage.h %D%/coherence.c %D%/coherence.h
