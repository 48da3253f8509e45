libengine_a_SOURCES += \
	%D%/ksvd.c %D%/ksvd.h %D%/omp.c %D%/omp.h %D%/omp_kernels.h %D%/rank_one.h \
	src/features/cepstra.c src/features/cepstra.h src/features/cepstra_kernels.h
kernel_sources += %D%/omp_kernels.c %D%/rank_one_kernels.c src/features/cepstra_kernels.c
