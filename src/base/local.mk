libengine_a_SOURCES += \
	%D%/blas.c %D%/blas.h %D%/cpu.c %D%/cpu.h %D%/error.c %D%/error.h %D%/fft.c %D%/fft.h \
	%D%/hash.c %D%/hash.h %D%/maths.h %D%/moments.h %D%/pack.c %D%/pack.h %D%/path.c %D%/path.h \
	%D%/progress.c %D%/progress.h \
	%D%/random.c %D%/random.h %D%/rows.c %D%/rows.h %D%/staged.c %D%/staged.h %D%/store.h \
	%D%/table.c %D%/table.h %D%/task.c %D%/task.h %D%/vector.h
kernel_sources += %D%/maths_kernels.c
