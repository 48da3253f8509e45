libengine_a_SOURCES += \
	%D%/columns.c %D%/columns.h \
	%D%/csv.c %D%/csv.h \
	%D%/label.c %D%/label.h \
	%D%/listing.c %D%/listing.h \
	%D%/manifest.c %D%/manifest.h \
	%D%/npy.c %D%/npy.h \
	%D%/scan.c %D%/scan.h \
	%D%/text.c %D%/text.h
