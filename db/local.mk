libworkspace_a_SOURCES += \
	%D%/cache.c %D%/cache.h %D%/connection.h %D%/dataset_remarks.c %D%/dataset_remarks.h \
	%D%/dataset_scan.c %D%/dataset_scan.h %D%/dataset_update.c %D%/dataset_update.h \
	%D%/datasets.c %D%/datasets.h %D%/decisions.c %D%/decisions.h %D%/files.c %D%/files.h \
	%D%/jobs.c %D%/jobs.h %D%/learned.c %D%/learned.h %D%/merge.c %D%/merge.h %D%/results.c \
	%D%/results.h %D%/roster.c %D%/roster.h %D%/schema.c %D%/schema.h %D%/shards.c %D%/shards.h \
	%D%/sql.c %D%/sql.h \
	%D%/timelines.c %D%/timelines.h %D%/upkeep.c %D%/upkeep.h %D%/workspace.c %D%/workspace.h
