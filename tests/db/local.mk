check_PROGRAMS += %D%/test_workspace %D%/test_datasets %D%/test_results %D%/test_full_disk \
	%D%/test_commands %D%/test_interruptions
db_fixture = %D%/fixture.c %D%/fixture.h
%C%_test_workspace_SOURCES = %D%/test_workspace.c $(db_fixture)
%C%_test_datasets_SOURCES = %D%/test_datasets.c $(db_fixture)
%C%_test_results_SOURCES = %D%/test_results.c $(db_fixture)
%C%_test_full_disk_SOURCES = %D%/test_full_disk.c $(db_fixture)
%C%_test_commands_SOURCES = %D%/test_commands.c $(db_fixture)
%C%_test_interruptions_SOURCES = %D%/test_interruptions.c $(db_fixture)
check_PROGRAMS += %D%/test_versions
EXTRA_DIST += tests/fixtures
