libengine_a_SOURCES += \
	%D%/book.c %D%/book.h %D%/mdct.c %D%/mdct.h %D%/overlap.c %D%/overlap.h %D%/plane.c \
	%D%/plane.h %D%/pursuit.c %D%/pursuit.h %D%/blocks.c %D%/blocks.h %D%/blocks_seam.c \
	%D%/blocks_seam.h
kernel_sources += %D%/mdct_kernels.c %D%/plane_kernels.c
