libinterface_a_SOURCES += \
	%D%/atoms.c %D%/atoms.h %D%/code.c %D%/codebook.c %D%/codebook.h \
	%D%/entries.h %D%/evidence.c %D%/evidence.h \
	%D%/frames.c %D%/judge.c %D%/judge.h \
	%D%/layout.c %D%/lens.c %D%/lens.h %D%/pictures.c %D%/pictures.h %D%/root.c %D%/saving.c \
	%D%/single.c %D%/stepper.c %D%/stepper.h %D%/updates.c
