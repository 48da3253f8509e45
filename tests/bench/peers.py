"""Times SPAMS and librosa on the inputs of bench_sparse, on one thread.

Usage: python peers.py FILE.wav   (mono, 16-bit)
Prints `job,seconds,note` for each peer that this Python has, the least CPU time of three runs.
"""

import os

for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"  # read when the libraries load

import importlib.util
import sys
import time
import wave
from collections.abc import Callable
from functools import partial

import numpy as np

FRAME, SPARSITY, LEARNED_ATOMS, PASSES, BATCH = 128, 13, 150, 20, 512


def read_wav(path: str) -> tuple[np.ndarray, int]:
    with wave.open(path) as audio:
        if (audio.getnchannels(), audio.getsampwidth()) != (1, 2):
            sys.exit(f"{path}: not mono 16-bit audio")
        samples = np.frombuffer(audio.readframes(audio.getnframes()), "<i2")
        return samples.astype(np.float32) / 32768, audio.getframerate()


def best_time(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def noise_atoms(count: int) -> np.ndarray:
    """bench_sparse's dictionary, one atom a column: random_at with key 0."""
    z = np.arange(1, count * FRAME + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    atoms = ((z ^ (z >> np.uint64(31))) / 2.0**64 - 0.5).reshape(count, FRAME).T
    return np.asfortranarray(atoms / np.linalg.norm(atoms, axis=0), np.float32)


def time_spams(samples: np.ndarray) -> None:
    import spams

    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).T
    # Without eps and lambda1, SPAMS reads them from dead variables and may choose no atoms.
    code = partial(spams.omp, frames, L=SPARSITY, eps=0.0, lambda1=0.0, numThreads=1)

    def report(job: str, seconds: float, routine: str, atoms: np.ndarray) -> None:
        left = np.linalg.norm(frames - atoms @ code(atoms)) / np.linalg.norm(frames)
        print(f"{job},{seconds:.5f},SPAMS {routine}; relative residual {left:.4f}", flush=True)

    for count in (600, 1200, 6000):
        atoms = noise_atoms(count)
        report(f"omp_{FRAME}x{count}", best_time(partial(code, atoms)), "omp", atoms)

    learned: list[np.ndarray] = []
    steps = round(PASSES * frames.shape[1] / BATCH)
    settings = dict(K=LEARNED_ATOMS, mode=3, lambda1=SPARSITY, batchsize=BATCH, iter=steps)
    train = partial(spams.trainDL, frames, numThreads=1, verbose=False, **settings)
    seconds = best_time(lambda: learned.append(train()))
    report("learn", seconds, "trainDL", learned[-1])


def time_librosa(samples: np.ndarray, rate: int) -> None:
    import librosa

    def mfcc() -> np.ndarray:
        power = librosa.feature.melspectrogram(
            y=samples, sr=rate, n_fft=512, hop_length=256, n_mels=40, center=False
        )
        return librosa.feature.mfcc(S=librosa.power_to_db(power, top_db=None), n_mfcc=13)

    mfcc()
    print(f"mfcc,{best_time(mfcc):.5f},librosa {librosa.__version__} warm")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    samples, rate = read_wav(sys.argv[1])
    peers: dict[str, Callable[[], None]] = {
        "spams": partial(time_spams, samples),
        "librosa": partial(time_librosa, samples, rate),
    }
    for name, run in peers.items():
        if importlib.util.find_spec(name):
            run()
        else:
            print(f"{name} is not installed in {sys.executable}", file=sys.stderr)


if __name__ == "__main__":
    main()
