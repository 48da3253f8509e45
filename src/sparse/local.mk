libengine_a_SOURCES += \
	%D%/blocks.c %D%/blocks.h %D%/blocks_join.c %D%/blocks_join.h \
	%D%/blocks_seam.c %D%/blocks_seam.h %D%/book.c %D%/book.h \
	%D%/dictionary.c %D%/dictionary.h %D%/ksvd.c %D%/ksvd.h %D%/mdct.c %D%/mdct.h %D%/omp.c \
	%D%/omp.h %D%/omp_kernels.h %D%/overlap.c %D%/overlap.h %D%/plane.c %D%/plane.h \
	%D%/pursuit.c %D%/pursuit.h %D%/rank_one.h
kernel_sources += %D%/mdct_kernels.c %D%/omp_kernels.c %D%/plane_kernels.c %D%/rank_one_kernels.c
