check_PROGRAMS += %D%/test_omp %D%/test_ksvd %D%/test_cepstra
%C%_test_omp_SOURCES = %D%/test_omp.c %D%/planted.c %D%/planted.h
%C%_test_ksvd_SOURCES = %D%/test_ksvd.c %D%/planted.c %D%/planted.h
%C%_test_cepstra_SOURCES = %D%/test_cepstra.c %D%/planted.c %D%/planted.h
EXTRA_PROGRAMS += tests/bench/bench_sparse
tests_bench_bench_sparse_LDADD = $(noinst_LIBRARIES)
EXTRA_DIST += %D%/librosa_mfcc.py %D%/librosa_mfcc.txt tests/bench/peers.py
