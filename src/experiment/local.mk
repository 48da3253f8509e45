libengine_a_SOURCES += \
	%D%/builtin.c %D%/builtin.h %D%/compare.c %D%/compare.h %D%/copies.c %D%/copies.h %D%/supply.c %D%/supply.h \
	%D%/corpus.c %D%/corpus.h \
	%D%/design.c %D%/design.h %D%/envelope.c %D%/envelope.h %D%/evaluation.c %D%/evaluation.h \
	%D%/hearing.c %D%/hearing.h %D%/learning.c %D%/learning.h %D%/model.c %D%/model.h \
	%D%/outline.c %D%/outline.h %D%/partition.c %D%/partition.h %D%/pauses.c %D%/pauses.h %D%/profile.c %D%/profile.h \
	%D%/result.c %D%/result.h %D%/scatter.c %D%/scatter.h %D%/score.c %D%/score.h %D%/segment.c \
	%D%/segment.h %D%/smoothing.c %D%/smoothing.h %D%/split.c %D%/split.h %D%/stretches.c \
	%D%/stretches.h %D%/takes.c %D%/takes.h %D%/training.c %D%/training.h %D%/trial.c \
	%D%/trial.h %D%/votes.c %D%/votes.h

%D%/builtin.$(OBJEXT): $(top_srcdir)/models/builtin.model
EXTRA_DIST += models/builtin.model models/game-music.csv
