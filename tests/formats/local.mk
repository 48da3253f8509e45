check_PROGRAMS += %D%/test_manifest %D%/test_folders %D%/test_npy %D%/test_timeline \
	%D%/test_labels %D%/test_score %D%/test_mutations
%C%_test_mutations_SOURCES = %D%/test_mutations.c tests/fuzz/probe.c tests/fuzz/probe.h
EXTRA_DIST += %D%/describe.h
