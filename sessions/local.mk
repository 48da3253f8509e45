sessionsdir = $(pkgdatadir)/sessions
dist_sessions_DATA = $(srcdir)/%D%/*.session
scriptsdir = $(pkgdatadir)/scripts
dist_scripts_SCRIPTS = scripts/shard-parallel scripts/shard.sbatch
