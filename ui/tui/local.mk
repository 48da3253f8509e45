libinterface_a_SOURCES += \
	%D%/bench.c %D%/bench.h %D%/bench_private.h %D%/browser.c %D%/chrome.c %D%/complete.c \
	%D%/complete.h %D%/display.c %D%/display.h %D%/draw.c %D%/draw.h %D%/export.c %D%/form.c \
	%D%/help.c %D%/help.h %D%/keys.c %D%/keys.h %D%/line.c %D%/line.h %D%/load.c %D%/load.h \
	%D%/menu.c %D%/output.c %D%/preview.c %D%/preview.h %D%/question.c %D%/question.h %D%/runs.c \
	%D%/sheet.c %D%/sheet.h %D%/sheet_content.c %D%/sheet_draw.c %D%/sheet_private.h %D%/view.c \
	%D%/view.h %D%/views.h %D%/watch.c %D%/watch.h %D%/workbench.c %D%/workbench.h \
	%D%/datasets/clips.c %D%/datasets/datasets.c %D%/datasets/datasets.h %D%/datasets/edits.c \
	%D%/datasets/edits.h \
	%D%/jobs/detail.c %D%/jobs/jobs.c %D%/jobs/jobs.h %D%/jobs/table.c \
	%D%/results/confusion.c %D%/results/decisions.c %D%/results/list.c %D%/results/result.c \
	%D%/results/results.h %D%/results/scatter.c %D%/results/stored.c
libinterface_a_SOURCES += %D%/player.c %D%/player.h %D%/speaker.c %D%/speaker.h

include %D%/atoms/local.mk
include %D%/dictionaries/local.mk
include %D%/timeline/local.mk
