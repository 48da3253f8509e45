check_PROGRAMS += %D%/test_features %D%/test_splits
