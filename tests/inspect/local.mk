check_PROGRAMS += %D%/test_inspect
