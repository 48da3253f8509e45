check_PROGRAMS += %D%/test_classifier
%C%_test_classifier_SOURCES = %D%/test_classifier.c %D%/clouds.c %D%/clouds.h
