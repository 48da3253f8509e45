#!/usr/bin/env python3
"""Assembles labelled radio programmes from voices and music that a model will not be trained on.

    programmes.py AUDIO OUT

AUDIO holds speech-music/, varied/ and esc10/, as for sessions/builtin.session. OUT gets
    kept/                  the same three, without the groups that the programmes use
    development/, test/    programmes from a fifth of the groups each, by corpus
    game/, telephone/      from Debian's two corpora: five minutes to correct, and the rest
Each programme has its Audacity labels beside it. This needs numpy and ffmpeg.
"""

import csv
import random
import re
import subprocess
import sys
import wave
from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]
Pools = dict[str, list[Path]]
Block = tuple[Audio, list[tuple[int, int, str]]]

RATE = 16000
LEVEL_DB, ROOM_DB = -24, -70
FILLETS, ASTERISK = Path("/usr/share/games/fillets-ng"), Path("/usr/share/asterisk")


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def levelled(audio: Audio) -> Audio:
    return audio / max(float(np.sqrt(np.mean(audio**2))), 1e-9)


@cache
def load(path: Path) -> Audio:
    """The recording without the silence at its ends, which a label would not cover."""
    command = ["ffmpeg", "-v", "fatal", "-i", str(path), "-ac", "1", "-ar", str(RATE), "-f", "f32le"]
    audio = np.frombuffer(subprocess.check_output([*command, "-"]), np.float32)
    step = RATE // 50
    levels = audio[: len(audio) // step * step].reshape(-1, step).std(axis=1)
    loud = np.flatnonzero(levels >= levels.max() * gain(-30))
    return levelled(audio[loud[0] * step : (loud[-1] + 1) * step])


class Studio:
    def __init__(self, pools: Pools, seed: str) -> None:
        self.dice = random.Random(seed)
        self.queues: dict[str, Iterator[Path]] = {
            label: cycle(self.dice.sample(paths, len(paths))) for label, paths in pools.items()
        }

    def samples(self, least_s: float, most_s: float) -> int:
        return int(self.dice.uniform(least_s, most_s) * RATE)

    def excerpt(self, label: str, count: int) -> Audio:
        """From one recording, so it may come out shorter."""
        audio = load(next(self.queues[label]))
        start = self.dice.randint(0, max(0, len(audio) - count))
        return levelled(audio[start : start + count])

    def turn(self) -> Audio:
        parts, count = [load(next(self.queues["speech"]))], self.samples(6, 25)
        while sum(map(len, parts)) < count:
            parts += [np.zeros(self.samples(0.15, 0.5), np.float32), load(next(self.queues["speech"]))]
        return np.concatenate(parts)

    def over_bed(self) -> Block:
        """Half of the beds start alone, and duck under the voice."""
        speech = self.turn()
        lead = self.samples(3, 8) if self.dice.random() < 0.5 else 0
        count = lead + len(speech)
        music = self.excerpt("music", count)
        while len(music) < count:
            music = np.concatenate([music, self.excerpt("music", count)])
        low = gain(-self.dice.uniform(5, 15))
        ducking = np.interp(np.arange(count), [lead - RATE // 2, lead], [1, low])
        bed = music[:count] / max(float(np.sqrt(np.mean(music[lead:count] ** 2))), 0.3)
        audio = (bed * ducking + np.pad(speech, (lead, 0))).astype(np.float32)
        return audio, [(0, count, "music"), (lead, count, "speech")]

    def block(self, kind: str) -> Block:
        if kind == "bed":
            return self.over_bed()
        audio = self.turn() if kind == "speech" else self.excerpt(kind, self.samples(8, 30))
        return audio, [(0, len(audio), kind)]

    def write(self, path: Path, minutes: int) -> None:
        """Blocks follow each other by a cut, a crossfade or a pause. Both sides of a crossfade are
        labelled throughout it, and pauses within a turn are speech."""
        count = minutes * 60 * RATE
        noise = np.random.default_rng(self.dice.getrandbits(32))
        mix = noise.standard_normal(count + 120 * RATE, np.float32) * gain(ROOM_DB)
        kinds = ["speech", "speech", "music", "music", "bed", "bed"]
        kinds += ["other"] if "other" in self.queues else []
        labels, at, fade_in = [], 0, 0
        while at < count:
            audio, spans = self.block(self.dice.choice(kinds))
            audio = audio * gain(LEVEL_DB + self.dice.uniform(-4, 4))
            join = self.dice.choice(["cut", "crossfade", "pause"])
            fade_out = min(self.samples(0.5, 2), len(audio)) if join == "crossfade" else 0
            audio[:fade_in] *= np.sin(np.linspace(0, np.pi / 2, fade_in))[: len(audio)]
            audio[len(audio) - fade_out :] *= np.cos(np.linspace(0, np.pi / 2, fade_out))
            mix[at : at + len(audio)] += audio
            labels += [(at + a, min(at + b, count), name) for a, b, name in spans if at + a < count]
            at, fade_in = at + len(audio) - fade_out, fade_out
            if join == "pause" and at < count:
                pause = self.samples(1, 3)
                labels.append((at, min(at + pause, count), "silence"))
                at += pause
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as out:
            out.setparams((1, 2, RATE, 0, "NONE", ""))
            out.writeframes((np.clip(mix[:count], -1, 1) * 32767).round().astype("<i2").tobytes())
        lines = [f"{a / RATE:.6f}\t{b / RATE:.6f}\t{name}\n" for a, b, name in labels]
        path.with_suffix(".txt").write_text("".join(lines))


def split_corpus(folder: Path, out: Path) -> None:
    with (folder / "manifest.csv").open(newline="") as manifest:
        rows = list(csv.DictReader(manifest))
    sides: dict[str, str] = {}
    for label in sorted({row["label"] for row in rows}):
        groups = sorted({row["group"] for row in rows if row["label"] == label} - sides.keys())
        random.Random(label).shuffle(groups)
        sides |= dict(zip(groups, cycle(["test", "development", "kept", "kept", "kept"])))
    kept = out / "kept" / folder.name
    kept.mkdir(parents=True)
    for child in folder.iterdir():
        if child.is_dir():
            (kept / child.name).symlink_to(child)
    with (kept / "manifest.csv").open("w", newline="") as manifest:
        writer = csv.DictWriter(manifest, list(rows[0]))
        writer.writeheader()
        writer.writerows(row for row in rows if sides[row["group"]] == "kept")
    for side in "development", "test":
        pools: Pools = {}
        for row in rows:
            if sides[row["group"]] == side:
                pools.setdefault(row["label"], []).append(folder / row["file"])
        Studio(pools, side).write(out / side / folder.name / "programme.wav", 30)


def split_debian(name: str, speech: list[Path], music: list[Path], out: Path) -> None:
    """No recording is both corrected and tested on."""
    for part, minutes, corrected in ("corrected", 5, True), ("rest", 20, False):
        pools = {
            label: [path for i, path in enumerate(sorted(paths)) if (i % 3 == 0) == corrected]
            for label, paths in (("speech", speech), ("music", music))
        }
        Studio(pools, part).write(out / name / part / "programme.wav", minutes)


def main(audio: Path, out: Path) -> None:
    for corpus in "speech-music", "varied":
        split_corpus(audio / corpus, out)
    (out / "kept" / "esc10").symlink_to(audio / "esc10")
    lines = list(FILLETS.glob("sound/*/[cn][sl]/*-[mv]-*.ogg"))
    split_debian("game", lines, list(FILLETS.glob("music/*.ogg")), out)
    sounds = re.compile("tone|beep|monkeys|join|leave")
    prompts = [path for path in ASTERISK.glob("sounds/en/*.wav") if not sounds.search(path.stem)]
    split_debian("telephone", prompts, list(ASTERISK.glob("moh/*.wav")), out)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
