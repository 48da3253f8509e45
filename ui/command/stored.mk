libinterface_a_SOURCES += %D%/stored.c %D%/stored.h %D%/result_figures.c %D%/result_figures.h \
	%D%/result_tables.c %D%/result_tables.h %D%/result_compare.c %D%/result_commands.c \
	%D%/dataset_commands.c %D%/job_commands.c %D%/dictionary_commands.c %D%/model_commands.c \
	%D%/workspace_commands.c
libengine_a_SOURCES += src/experiment/compare.c src/experiment/compare.h
