check_PROGRAMS += %D%/test_experiments %D%/test_help %D%/test_honesty %D%/test_inputs %D%/test_limits %D%/test_sessions
%C%_test_inputs_SOURCES = %D%/test_inputs.c $(audio_fixtures)
%C%_test_limits_SOURCES = %D%/test_limits.c $(audio_fixtures)
