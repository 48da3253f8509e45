EXTRA_DIST += %D%/run %D%/fuzzer.c %D%/seeds

# For tests/fuzz/run, which names the READER.
fuzzer: $(noinst_LIBRARIES) %D%/probe.$(OBJEXT)
	$(COMPILE) -fsanitize=fuzzer -DPROBE=probe_$(READER) $(srcdir)/%D%/fuzzer.c $^ $(LIBS) \
		-o $(READER)/fuzzer

.PHONY: fuzzer
