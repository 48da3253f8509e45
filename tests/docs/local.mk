check_SCRIPTS = %D%/example_files$(EXEEXT)
EXTRA_PROGRAMS += %D%/example_files
TESTS += %D%/examples.sh
EXTRA_DIST += %D%/examples.sh tests/install/run
