bin_PROGRAMS = atomscope
atomscope_SOURCES = %D%/main.c
atomscope_LDADD = $(noinst_LIBRARIES)

# The installed folders, in a header of their own so that little depends on them.
BUILT_SOURCES = folders.h
CLEANFILES += folders.h
ui/command/run.$(OBJEXT): folders.h
folders.h: Makefile
	$(AM_V_GEN)echo '#define SESSIONS_FOLDER "$(pkgdatadir)/sessions"' >$@.new && \
	if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
