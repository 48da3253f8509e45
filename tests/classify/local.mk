classify_clouds = %D%/clouds.c %D%/clouds.h

check_PROGRAMS += %D%/test_classifier %D%/test_lda %D%/test_adapt %D%/test_packing
%C%_test_classifier_SOURCES = %D%/test_classifier.c $(classify_clouds)
%C%_test_lda_SOURCES = %D%/test_lda.c $(classify_clouds)
%C%_test_adapt_SOURCES = %D%/test_adapt.c $(classify_clouds)
%C%_test_packing_SOURCES = %D%/test_packing.c $(classify_clouds)
EXTRA_DIST += %D%/lda_reference.py

if HAVE_LIBSVM
classify_peer = %D%/peer_svm.c %D%/peer_svm.h $(classify_clouds)
check_PROGRAMS += %D%/test_svm
%C%_test_svm_SOURCES = %D%/test_svm.c $(classify_peer)
%C%_test_svm_LDADD = $(LDADD) -lsvm
EXTRA_PROGRAMS += tests/bench/bench_svm
tests_bench_bench_svm_SOURCES = tests/bench/bench_svm.c $(classify_peer)
tests_bench_bench_svm_LDADD = $(LDADD) -lsvm
endif
