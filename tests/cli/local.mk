check_PROGRAMS += %D%/test_experiments %D%/test_help %D%/test_honesty %D%/test_sessions
