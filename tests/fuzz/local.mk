EXTRA_DIST += %D%/run %D%/fuzzer.c %D%/seeds

# For tests/fuzz/run, which names the READER.
fuzzer_parts = %D%/probe.$(OBJEXT) $(noinst_LIBRARIES)
fuzzer: $(fuzzer_parts)
	$(COMPILE) -fsanitize=fuzzer -DPROBE=probe_$(READER) $(srcdir)/%D%/fuzzer.c $(fuzzer_parts) \
		$(LIBS) -o $(READER)/fuzzer

.PHONY: fuzzer
