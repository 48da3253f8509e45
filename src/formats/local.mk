libengine_a_SOURCES += \
	%D%/columns.c %D%/columns.h %D%/csv.c %D%/csv.h %D%/label.c %D%/label.h %D%/labels.c \
	%D%/labels.h %D%/labels_audacity.c %D%/labels_beside.c %D%/labels_csv.c %D%/labels_dcase.c \
	%D%/labels_format.c %D%/labels_format.h %D%/labels_ina.c %D%/labels_lab.c \
	%D%/labels_muspeak.c %D%/labels_rttm.c %D%/labels_textgrid.c %D%/listing.c %D%/listing.h \
	%D%/manifest.c %D%/manifest.h %D%/npy.c %D%/npy.h %D%/scan.c %D%/scan.h %D%/text.c \
	%D%/text.h %D%/timeline.c %D%/timeline.h
