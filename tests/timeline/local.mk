libsupport_a_SOURCES += %D%/studio.c %D%/studio.h
check_PROGRAMS += %D%/test_parts %D%/test_segment %D%/test_stored %D%/test_shards %D%/test_view
EXTRA_DIST += tests/bench/programmes.py
