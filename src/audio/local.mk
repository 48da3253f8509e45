libengine_a_SOURCES += \
	%D%/augment.c %D%/augment.h %D%/bookmark.h %D%/clip.c %D%/clip.h %D%/container.c %D%/container.h \
	%D%/decoder.c %D%/decoder.h %D%/decoder_ffmpeg.c %D%/decoder_mpeg.c %D%/decoder_sndfile.c \
	%D%/downmix.c %D%/downmix.h %D%/dynamics.c %D%/filter.c %D%/filter.h %D%/hum.c %D%/input.c %D%/input.h \
	%D%/mix.c %D%/mix.h %D%/pulses.c %D%/pulses.h %D%/renderer.c %D%/renderer.h %D%/singing.c %D%/singing.h \
	%D%/duration.c %D%/duration.h %D%/noise.c %D%/noise.h %D%/resample.c %D%/reverb.c %D%/samples.h %D%/source.c \
	%D%/stream.c %D%/stream.h %D%/writer.c %D%/writer.h
kernel_sources += %D%/samples_kernels.c


