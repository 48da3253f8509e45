libengine_a_SOURCES += \
	%D%/adapt.c %D%/axes.c %D%/basis.c %D%/basis.h %D%/basis_kernels.h \
	%D%/classifier.c %D%/classifier.h %D%/confidence.c %D%/confidence.h %D%/kind.h %D%/lda.c \
	%D%/lesson.c %D%/lesson.h %D%/linear.c %D%/nystrom.c %D%/nystrom.h %D%/rbf.c %D%/rivals.c %D%/rivals.h \
	%D%/scaler.c %D%/scaler.h %D%/scatter.c %D%/scatter.h %D%/scorer.c %D%/scorer.h \
	%D%/solver.c %D%/solver.h %D%/splits.c %D%/splits.h %D%/trained.h %D%/training.c \
	%D%/tuning.c %D%/tuning.h
kernel_sources += %D%/basis_kernels.c
