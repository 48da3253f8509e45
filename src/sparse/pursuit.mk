libengine_a_SOURCES += \
	%D%/book.c %D%/book.h %D%/mdct.c %D%/mdct.h %D%/overlap.c %D%/overlap.h %D%/plane.h \
	%D%/pursuit.c %D%/pursuit.h
kernel_sources += %D%/mdct_kernels.c %D%/plane_kernels.c
