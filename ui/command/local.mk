libinterface_a_SOURCES += \
	%D%/book_report.c %D%/book_report.h %D%/call.c %D%/call.h %D%/command.h %D%/commands.h \
	%D%/conditions.c %D%/conditions.h %D%/decompose.c %D%/demo.c %D%/demo.h %D%/depths.c \
	%D%/depths.h %D%/evaluate.c %D%/features.c %D%/features_import.c %D%/features_import.h \
	%D%/help.c %D%/inputs.c %D%/inputs.h %D%/invocation.c %D%/invocation.h %D%/learn.c \
	%D%/manual.c %D%/manual.h %D%/profile.c %D%/run.c %D%/session.c %D%/session.h %D%/table.c
