check_PROGRAMS += %D%/test_atoms %D%/test_dictionaries
EXTRA_PROGRAMS += tests/bench/bench_atoms
