check_PROGRAMS += %D%/test_experiments %D%/test_honesty %D%/test_sessions
