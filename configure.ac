AC_INIT([atomscope], [0.1.0])
AC_CONFIG_SRCDIR([src/sparse/pursuit.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST
AC_PROG_CC
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install the package pkg-config])])
PKG_PROG_PKG_CONFIG

dnl NEED_MODULE(pkg-config module, Debian package, how): `link`, or `load` for a library that is
dnl opened at first use, so that commands which do not need it start sooner.
AC_DEFUN([NEED_MODULE], [
  AC_MSG_CHECKING([for $1])
  AS_IF([$PKG_CONFIG --exists '$1'], [
    AC_MSG_RESULT([yes])
    for flag in `$PKG_CONFIG --cflags-only-I '$1'`; do
      DEP_CPPFLAGS="$DEP_CPPFLAGS -isystem ${flag@%:@-I}"
    done
    m4_if([$3], [link], [LIBS="$LIBS `$PKG_CONFIG --libs '$1'`"])
  ], [
    AC_MSG_RESULT([no])
    missing="$missing $2"
  ])])

dnl NEED_LIBRARY(library, function, header, Debian package)
AC_DEFUN([NEED_LIBRARY], [
  found=no
  AC_CHECK_HEADER([$3], [AC_CHECK_LIB([$1], [$2], [found=yes LIBS="$LIBS -l$1"])])
  AS_IF([test $found = no], [missing="$missing $4"])])

missing=
NEED_LIBRARY([csv], [csv_init], [csv.h], [libcsv-dev])
NEED_LIBRARY([unistring], [u8_conv_from_encoding], [uniconv.h], [libunistring-dev])
NEED_MODULE([glib-2.0 >= 2.70], [libglib2.0-dev], [link])
NEED_MODULE([sndfile >= 1.1], [libsndfile1-dev], [link])
NEED_MODULE([libmpg123], [libmpg123-dev], [link])
NEED_MODULE([soxr], [libsoxr-dev], [link])
NEED_MODULE([fftw3f], [libfftw3-dev], [link])
NEED_MODULE([sqlite3 >= 3.37], [libsqlite3-dev], [link])
NEED_MODULE([libxxhash >= 0.8], [libxxhash-dev], [link])
NEED_MODULE([jansson], [libjansson-dev], [link])
NEED_MODULE([ncursesw], [libncurses-dev], [link])
NEED_MODULE([readline], [libreadline-dev], [link])
NEED_MODULE([openblas], [libopenblas-dev], [load])
NEED_MODULE([cairo], [libcairo2-dev], [load])
NEED_MODULE([ao], [libao-dev], [link])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([libraries are missing.
Their Debian and Ubuntu packages are:$missing
./bootstrap build installs them.])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([cos], [m])
AC_SUBST([DEP_CPPFLAGS])

AC_CHECK_LIB([svm], [svm_train], [have_libsvm=yes], [have_libsvm=no])
AM_CONDITIONAL([HAVE_LIBSVM], [test $have_libsvm = yes])
AM_CONDITIONAL([X86_64], [test $host_cpu = x86_64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "x$enable_werror" = xyes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
