libinterface_a_SOURCES += %D%/text.c %D%/text.h %D%/cells.c %D%/cells.h \
	%D%/tables.c %D%/tables_fitted.c %D%/tables_pivot.c %D%/tables.h
