EXTRA_DIST += %D%/bench.py %D%/inputs.py

# make bench [SECTIONS='pursuit svm'] [CORPUS=…] [YARDSTICK=…] [LTFAT=…] [PEERS_PYTHON=…]
bench: atomscope$(EXEEXT) libsupport.a $(EXTRA_PROGRAMS)
	python3 -B $(srcdir)/%D%/bench.py . $(SECTIONS) --corpus '$(CORPUS)' --yardstick '$(YARDSTICK)' \
		--ltfat '$(LTFAT)' --python '$(PEERS_PYTHON)'

clean-local:
	rm -rf bench-files

.PHONY: bench
