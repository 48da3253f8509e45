libengine_a_SOURCES += \
	%D%/atoms.c %D%/cepstra.c %D%/cepstra.h %D%/cepstra_kernels.h %D%/codes.c %D%/contour.c \
	%D%/contour.h %D%/extractor.c %D%/extractor.h %D%/families.h %D%/features.c %D%/features.h \
	%D%/frame.c %D%/frame.h %D%/framer.c %D%/framer.h %D%/mfcc.c %D%/modulation.c %D%/scales.c \
	%D%/sets.c %D%/sets.h %D%/settings.c %D%/settings.h %D%/sound.c %D%/sound.h %D%/spool.c %D%/spool.h %D%/tonality.c \
	%D%/views.c %D%/views.h
kernel_sources += %D%/cepstra_kernels.c
