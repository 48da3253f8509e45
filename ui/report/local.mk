libinterface_a_SOURCES += %D%/text.c %D%/text.h %D%/cells.c %D%/cells.h \
	%D%/tables.c %D%/tables_fitted.c %D%/tables_pivot.c %D%/tables.h \
	%D%/figure.c %D%/figure.h %D%/layers.c %D%/layers.h %D%/scale.c %D%/scale.h \
	%D%/screen.c %D%/screen.h %D%/screen_series.c %D%/screen_maps.c \
	%D%/page.c %D%/page.h %D%/page_layers.c %D%/paper.c %D%/paper.h
