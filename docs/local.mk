dist_doc_DATA = README.md CHANGELOG.md
pagesdir = $(docdir)/docs
dist_pages_DATA = $(srcdir)/%D%/*.md
imagesdir = $(pagesdir)/images
dist_images_DATA = $(srcdir)/%D%/images/*.png

# The manual page and the completion come from the program's own table of commands.
man1_MANS = atomscope.1
completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/atomscope
CLEANFILES += $(man1_MANS) $(completion_DATA)

atomscope.1: atomscope$(EXEEXT)
	$(AM_V_GEN)./atomscope$(EXEEXT) help --manual -o $@

completion/atomscope: atomscope$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completion && ./atomscope$(EXEEXT) help --completion -o $@
