check_PROGRAMS += %D%/test_best %D%/test_features %D%/test_splits
