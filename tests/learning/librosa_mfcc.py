"""Prints librosa_mfcc.txt: the reference values for test_cepstra.c, a window a line."""

import sys

import librosa
import numpy as np

n = np.arange(3000)
samples = 0.5 * np.sin(4e-4 * n * n) + 0.02 * (n * n * 7919 % 1009 / 1009 - 0.5)
samples[1200:1850] = 0  # whole windows of silence, which meet the floor


def mfcc(window: int, hop: int, bands: int) -> np.ndarray:
    power = librosa.feature.melspectrogram(
        y=samples, sr=16000, n_fft=window, hop_length=hop, n_mels=bands, center=False
    )
    return librosa.feature.mfcc(S=librosa.power_to_db(power, top_db=None), n_mfcc=13).T


np.savetxt(sys.stdout, np.vstack([mfcc(512, 256, 40), mfcc(128, 128, 20)]), "%.4f")
