"""The benchmark's inputs, made once from a corpus of speech.wav, music.wav and noise.wav."""

import random
import subprocess
import wave
from collections.abc import Iterable, Iterator
from pathlib import Path

RATE = 16000
SECOND = 2 * RATE  # bytes
DEMO = Path("/usr/share/games/fillets-ng")
CLASSES = ("speech", "music")


def ffmpeg(output: Path, *words: object) -> Path:
    if not output.exists():
        subprocess.run(["ffmpeg", "-v", "error", *map(str, words), str(output)], check=True)
    return output


def read(path: Path) -> bytes:
    with wave.open(str(path)) as file:
        return file.readframes(file.getnframes())


def write(path: Path, pieces: Iterable[bytes]) -> Path:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        with wave.open(str(unfinished), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            for piece in pieces:
                file.writeframes(piece)
        unfinished.rename(path)
    return path


def demo_corpus(folder: Path) -> Path:
    """From the demo's recordings."""
    mono = ("-ac", 1, "-ar", RATE)
    lines = sorted(DEMO.glob("sound/a*/cs/*-m-*.ogg"))[:40]
    sources = [word for line in lines for word in ("-i", line)]
    ffmpeg(folder / "speech.wav", *sources, "-filter_complex", f"concat={len(lines)}:0:1", "-t", 60, *mono)
    ffmpeg(folder / "music.wav", "-i", DEMO / "music" / "rybky01.ogg", "-t", 60, *mono)
    ffmpeg(folder / "noise.wav", "-f", "lavfi", "-i", "anoisesrc=d=10:a=0.3:seed=1:r=16000", *mono)
    return folder


def rotations(sounds: list[bytes], seconds: int) -> Iterator[bytes]:
    """The sounds in turn, each time from another start, so that no two frames are equal."""
    left, turn = seconds * SECOND, 0
    while left > 0:
        sound, start = sounds[turn % len(sounds)], 2 * 977 * turn
        piece = (sound[start % len(sound) :] + sound)[: min(left, len(sound))]
        left, turn = left - len(piece), turn + 1
        yield piece


def looped(corpus: Path, folder: Path, seconds: int, names: tuple[str, ...] = CLASSES) -> Path:
    sounds = [read(corpus / f"{name}.wav") for name in names]
    return write(folder / f"{'-'.join(names)}-{seconds}.wav", rotations(sounds, seconds))


def recordings(corpus: Path, folder: Path) -> Iterator[tuple[str, Path, float]]:
    """Each one's name, path and length in seconds."""
    speech = read(corpus / "speech.wav")[SECOND:]
    yield "0.5 s", write(folder / "half.wav", [speech[: SECOND // 2]]), 0.5
    yield "1 s", write(folder / "second.wav", [speech[:SECOND]]), 1
    programme = looped(corpus, folder, 600)
    yield "10 min", programme, 600
    yield "10 min stereo MP3", ffmpeg(folder / "stereo.mp3", "-i", programme, "-ac", 2, "-ar", 44100), 600
    yield "10 min white noise", looped(corpus, folder, 600, ("noise",)), 600
    yield "10 min silence", write(folder / "silence.wav", [bytes(600 * SECOND)]), 600
    yield "3 hours", looped(corpus, folder, 10800), 10800


def short_clips(corpus: Path, folder: Path, count: int) -> Path:
    """A class folder of one-second clips. They overlap, so it is good for timing alone."""
    root = folder / f"clips-{count}"
    for name in CLASSES:
        sound = read(corpus / f"{name}.wav")
        for clip, start in enumerate(random.Random(0).sample(range(0, len(sound) - SECOND, 2), count // 2)):
            write(root / name / f"{clip}.wav", [sound[start : start + SECOND]])
    return root


def many_spans(corpus: Path, folder: Path, hours: int) -> Path:
    """A manifest of six-minute spans of two long files. They overlap, so it is good for timing alone."""
    lines = ["file,label,group,start,end"]
    for span in range(10 * hours):
        name, start = CLASSES[span % 2], round(span * 1400 / (10 * hours), 3)
        lines.append(f"{looped(corpus, folder, 1800, (name,))},{name},{span},{start},{start + 360}")
    manifest = folder / f"spans-{hours}.csv"
    manifest.write_text("\n".join(lines) + "\n")
    return manifest
