check_PROGRAMS += %D%/test_task %D%/test_numbers %D%/test_data
