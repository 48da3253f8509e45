libinterface_a_SOURCES += \
	%D%/adapt.c %D%/adapt.h %D%/book_report.c %D%/book_report.h %D%/call.c %D%/call.h \
	%D%/command.h %D%/commands.h %D%/completion.c \
	%D%/conditions.c %D%/conditions.h %D%/dataset_commands.c \
	%D%/decompose.c %D%/demo.c %D%/demo.h %D%/depths.c %D%/depths.h %D%/dictionary_commands.c \
	%D%/evaluate.c %D%/features.c %D%/features_import.c %D%/features_import.h %D%/help.c \
	%D%/inputs.c %D%/inputs.h %D%/invocation.c %D%/invocation.h %D%/job_commands.c %D%/learn.c \
	%D%/manual.c %D%/manual.h %D%/model_commands.c %D%/profile.c %D%/result_commands.c \
	%D%/result_compare.c %D%/result_figures.c %D%/result_figures.h %D%/result_tables.c \
	%D%/result_tables.h %D%/run.c %D%/score.c %D%/segment.c %D%/segment.h %D%/session.c \
	%D%/session.h %D%/shards.c %D%/shards.h %D%/stored.c %D%/stored.h %D%/table.c \
	%D%/timeline_commands.c %D%/timeline_cuts.c %D%/timeline_cuts.h \
	%D%/timeline_figure.c %D%/timeline_figure.h %D%/timeline_operands.c \
	%D%/timeline_operands.h %D%/timeline_output.c %D%/timeline_output.h %D%/timeline_review.c \
	%D%/timeline_review.h %D%/signing.c %D%/signing.h %D%/workspace_commands.c
