audio_fixtures = %D%/fixtures.c %D%/fixtures.h

check_PROGRAMS += %D%/test_decode %D%/test_faults %D%/test_ffmpeg %D%/test_clip \
	%D%/test_singing %D%/test_writer
%C%_test_singing_SOURCES = %D%/test_singing.c $(audio_fixtures)
%C%_test_decode_SOURCES = %D%/test_decode.c $(audio_fixtures)
%C%_test_faults_SOURCES = %D%/test_faults.c $(audio_fixtures)
%C%_test_ffmpeg_SOURCES = %D%/test_ffmpeg.c $(audio_fixtures)
%C%_test_clip_SOURCES = %D%/test_clip.c $(audio_fixtures)
%C%_test_writer_SOURCES = %D%/test_writer.c $(audio_fixtures)
