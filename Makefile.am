AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(DEP_CPPFLAGS)
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wconversion \
	-Wno-sign-conversion -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith
AM_CFLAGS = -std=c17 -pthread -ffp-contract=fast -fno-math-errno -fno-trapping-math \
	$(WARNINGS) $(WERROR)
AM_LDFLAGS = -pthread -Wl,--as-needed

# Each folder's local.mk adds its files to these.
libengine_a_SOURCES =
libworkspace_a_SOURCES =
libinterface_a_SOURCES =
libsupport_a_SOURCES =
kernel_sources =
check_PROGRAMS =
EXTRA_PROGRAMS =
EXTRA_DIST = bootstrap

noinst_LIBRARIES = libinterface.a libworkspace.a libengine.a libbaseline.a
check_LIBRARIES = libsupport.a

# The kernels are compiled once for each instruction set.
libbaseline_a_SOURCES = $(kernel_sources)
libbaseline_a_CFLAGS = $(AM_CFLAGS) -ftree-vectorize
if X86_64
noinst_LIBRARIES += libavx2.a libavx512.a
libavx2_a_SOURCES = $(kernel_sources)
libavx2_a_CFLAGS = $(libbaseline_a_CFLAGS) -DKERNELS_AVX2 -mavx2 -mfma
libavx512_a_SOURCES = $(kernel_sources)
libavx512_a_CFLAGS = $(libbaseline_a_CFLAGS) -DKERNELS_AVX512 -mavx512f -mavx512dq -mavx512bw \
	-mavx512vl -mfma -mprefer-vector-width=512
endif

LDADD = libsupport.a $(noinst_LIBRARIES)
TESTS = $(check_PROGRAMS)
CLEANFILES = $(EXTRA_PROGRAMS)
AM_TESTS_ENVIRONMENT = export G_SLICE=always-malloc LSAN_OPTIONS=print_suppressions=0 \
	TSAN_OPTIONS=halt_on_error=1:suppressions=$(abs_srcdir)/tests/support/tsan.supp;

print-cppflags:
	@echo -D_GNU_SOURCE $(DEP_CPPFLAGS)

include src/audio/local.mk
include src/base/local.mk
include src/classify/local.mk
include src/experiment/local.mk
include src/features/local.mk
include src/formats/local.mk
include src/inspect/local.mk
include src/sparse/local.mk
include db/local.mk
include ui/command/local.mk
include ui/jobs/local.mk
include ui/local.mk
include ui/report/local.mk
include ui/tui/local.mk
include sessions/local.mk
include docs/local.mk
include tests/audio/local.mk
include tests/base/local.mk
include tests/bench/local.mk
include tests/classify/local.mk
include tests/cli/local.mk
include tests/db/local.mk
include tests/docs/local.mk
include tests/experiment/local.mk
include tests/formats/local.mk
include tests/fuzz/local.mk
include tests/inspect/local.mk
include tests/learning/local.mk
include tests/pursuit/local.mk
include tests/report/local.mk
include tests/screen/local.mk
include tests/support/local.mk
include tests/timeline/local.mk
