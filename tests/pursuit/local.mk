check_PROGRAMS += %D%/test_mdct %D%/test_pursuit %D%/test_blocks
textbook_sources = %D%/textbook.c %D%/textbook.h %D%/signals.c %D%/signals.h
%C%_test_mdct_SOURCES = %D%/test_mdct.c $(textbook_sources)
%C%_test_pursuit_SOURCES = %D%/test_pursuit.c $(textbook_sources)
%C%_test_blocks_SOURCES = %D%/test_blocks.c $(textbook_sources)
