libengine_a_SOURCES += src/experiment/envelope.c src/experiment/envelope.h \
	src/experiment/outline.c src/experiment/outline.h src/experiment/pauses.c \
	src/experiment/pauses.h src/experiment/smoothing.c src/experiment/smoothing.h \
	src/experiment/stretches.c src/experiment/stretches.h \
	src/experiment/segment.c src/experiment/segment.h
libworkspace_a_SOURCES += db/timelines.c db/timelines.h
libinterface_a_SOURCES += %D%/segment.c %D%/segment.h %D%/shards.c %D%/shards.h \
	%D%/timeline_figure.c %D%/timeline_figure.h %D%/timeline_output.c %D%/timeline_output.h \
	%D%/timeline_operands.c %D%/timeline_operands.h %D%/timeline_commands.c \
	%D%/timeline_review.c %D%/timeline_review.h %D%/score.c %D%/adapt.c %D%/adapt.h
