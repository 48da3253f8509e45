check_PROGRAMS += %D%/test_tables %D%/test_cells %D%/test_figure
