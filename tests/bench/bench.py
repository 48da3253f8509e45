"""Times atomscope, beside its peers where they are given, and prints one table.

Run it on an idle machine, through `make bench`. It needs only Python and ffmpeg. Each figure is the
best of several runs of the whole process, start-up and reading included.
"""

import argparse
import csv
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import inputs


@dataclass
class Row:
    job: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


@dataclass
class Usage:
    seconds: float
    megabytes: float
    output: str


@dataclass
class Bench:
    build: Path
    folder: Path
    corpus: Path
    yardstick: str | None
    ltfat: str | None
    python: str | None

    def run(self, *words: object, runs: int = 1, isa: str | None = None) -> Usage:
        command = [self.build / "atomscope", "--quiet", "--format", "csv", *words]
        return min((measure(command, self.folder, isa) for _ in range(runs)), key=lambda u: u.seconds)

    def fresh(self, name: str) -> tuple[str, str]:
        """The option that names an empty workspace."""
        for old in self.folder.glob(f"{name}.db*"):
            old.unlink()
        return "-w", f"{name}.db"


def measure(command: Sequence[object], folder: Path, isa: str | None = None) -> Usage:
    environment = os.environ | ({"ATOMSCOPE_ISA": isa} if isa else {})
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=output, cwd=folder, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        output.seek(0)
        return Usage(seconds, usage.ru_maxrss / 1024, output.read())


def geometric_mean(values: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))


def last_number(text: str) -> float:
    return float(text.replace(",", " ").split()[-1])


def pursuit(bench: Bench) -> Iterator[Row]:
    """The best of three runs in a row, for all alike. Peers print their own seconds last. Without a
    yardstick, --exact stands in for it. A first run may have to wait for its memory, so it gets a row."""
    cells: dict[str, list[float]] = {}
    variants = {"ours": "", "first": ", first run", "avx2": ", AVX2"}
    for name in ("speech", "music", "noise"):
        for srr in (5, 10, 20):
            path = bench.corpus / f"{name}.wav"
            words = ("decompose", path, "--srr", srr, "--threads", 1)
            runs = [bench.run(*words).seconds for _ in range(3)]
            times = {"ours": min(runs), "first": runs[0], "avx2": bench.run(*words, runs=3, isa="avx2").seconds}
            for peer, program in (("yardstick", bench.yardstick), ("libltfat", bench.ltfat)):
                if program:
                    times[peer] = min(last_number(measure([program, path, srr], bench.folder).output) for _ in range(3))
            if not bench.yardstick:
                times["--exact"] = bench.run(*words, "--exact").seconds
            for key, seconds in times.items():
                cells.setdefault(key, []).append(seconds)
                if key not in variants:
                    yield Row(f"pursuit {name} {srr} dB", times["ours"], key, seconds)
    for ours, label in variants.items():
        for peer in sorted(cells.keys() - variants.keys()):
            worst = min(theirs / mine for mine, theirs in zip(cells[ours], cells[peer]))
            yield Row(f"pursuit, geometric mean{label}", geometric_mean(cells[ours]), peer,
                      geometric_mean(cells[peer]), f"worst cell {worst:.1f}x")


def program_rows(bench: Bench, name: str, peer: str, *words: object, isa: str | None = None) -> Iterator[Row]:
    """From a C benchmark that prints job,ours_s,peer_s,ratio,note."""
    program = bench.build / "tests" / "bench" / name
    if not program.exists():
        return
    for line in csv.reader(measure([program, *words], bench.folder, isa).output.splitlines()):
        if len(line) >= 5 and line[0] != "job":
            theirs = float(line[2]) if line[2] else None
            yield Row(line[0], float(line[1]), peer if theirs else "", theirs, ", ".join(line[4:]))


def sparse(bench: Bench) -> Iterator[Row]:
    music = bench.corpus / "music.wav"
    peers: dict[str, list[str]] = {}
    if bench.python:
        listing = measure([bench.python, Path(__file__).with_name("peers.py"), music], bench.folder)
        peers = {line[0]: line[1:] for line in csv.reader(listing.output.splitlines())}
    for isa, label in ((None, ""), ("avx2", ", AVX2")):
        for row in program_rows(bench, "bench_sparse", "see note", music, isa=isa):
            if row.peer or row.job not in peers:
                yield Row(row.job + label, row.seconds, row.peer, row.peer_seconds, row.note)
            if row.job in peers:
                seconds, *notes = peers[row.job]
                yield Row(row.job + label, row.seconds, ", ".join(notes), float(seconds), "" if row.peer else row.note)


def svm(bench: Bench) -> Iterator[Row]:
    yield from program_rows(bench, "bench_svm", "libsvm")
    for row in program_rows(bench, "bench_svm", "libsvm", isa="avx2"):
        yield Row(row.job + ", AVX2", row.seconds, row.peer, row.peer_seconds, row.note)


def usage_row(job: str, usage: Usage, audio_seconds: float | None = None) -> Row:
    speed = f"{audio_seconds / usage.seconds:.0f}x real time, " if audio_seconds else ""
    return Row(job, usage.seconds, note=f"{speed}{usage.megabytes:.0f} MB")


def files(bench: Bench) -> Iterator[Row]:
    """Each command on plain files, from half a second to three hours."""
    workspace = bench.fresh("files")
    yield usage_row("learn, 60 s", bench.run(*workspace, "learn", "d", bench.corpus / "music.wav"), 60)
    bench.run(*workspace, "dictionary", "export", "d", "d.npy")
    commands = [("decompose",), ("encode", "--dictionary", "d.npy"), ("features", "-o", "x.npy"),
                ("classify",), ("segment",)]
    for name, path, seconds in inputs.recordings(bench.corpus, bench.folder):
        for command in commands:
            usage = bench.run(*command, path, runs=5 if seconds < 10 else 1)
            yield usage_row(f"{command[0]}, {name}", usage, seconds)


def dataset(bench: Bench) -> Iterator[Row]:
    """Each command on datasets of short clips, ten times apart in size."""
    for clips in (2000, 20000):
        folder = inputs.short_clips(bench.corpus, bench.folder, clips)
        workspace = bench.fresh("dataset")
        lines: list[tuple[str, tuple[object, ...]]] = [
            ("dataset add", ("dataset", "add", "d", folder)),
            ("dataset show", ("dataset", "show", "d", "--clips")),
            ("dataset rescan", ("dataset", "rescan", "d")),
            ("profile", ("profile", "d", "--srr", 5)),
            ("evaluate", ("evaluate", "d")),
            ("evaluate again", ("evaluate", "d")),
            ("features", ("features", "d", "-o", "x.npy")),
            ("train", ("train", "m", "d")),
            ("learn", ("learn", "k", "d")),
            ("classify", ("classify", folder)),
            ("classify again", ("classify", folder)),
            ("segment", ("segment", folder)),
            ("timeline totals", ("timeline", "totals", "--by", "folder")),
            ("show", ("show", 1, "--part", "clips")),
            ("compare", ("compare", 1, 2)),
            ("workspace check", ("workspace", "check")),
        ]
        for job, words in lines:
            yield usage_row(f"{job}, {clips} clips", bench.run(*workspace, *words))
        (bench.folder / "bench.session").write_text("evaluate d\nshow last\n")
        yield usage_row(f"run, cached, {clips} clips", bench.run(*workspace, "run", "bench.session"))


def threads(bench: Bench) -> Iterator[Row]:
    long, longer = (inputs.looped(bench.corpus, bench.folder, seconds) for seconds in (1800, 10800))
    many = sorted(inputs.short_clips(bench.corpus, bench.folder, 2000).glob("*/*.wav"))
    for name, paths in (("30 min", [long]), ("3 hours", [longer]), ("2000 clips", many)):
        for command in (("decompose", "--srr", 10), ("segment",)):
            turns = [[bench.run(*command, *paths, "--threads", n).seconds for n in (1, 2)] for _ in range(3)]
            one, two = map(min, zip(*turns))
            yield Row(f"{command[0]} on two threads, {name}", two, "one thread", one)


def archive(bench: Bench) -> Iterator[Row]:
    """The MDCT paper's Table 3 at the size of its corpus."""
    session = Path(__file__).parents[2] / "sessions" / "mdct-table3.session"
    manifest = inputs.many_spans(bench.corpus, bench.folder, hours=80)
    usage = bench.run(*bench.fresh("archive"), "run", session, f"corpus={manifest}")
    yield usage_row("Table 3, 80 hours", usage, 80 * 3600)


def screen(bench: Bench) -> Iterator[Row]:
    yield from program_rows(bench, "bench_screen", "target", bench.build / "atomscope", bench.folder / "screen")
    yield from program_rows(bench, "bench_atoms", "target", bench.build / "atomscope")


SECTIONS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    section.__name__: section for section in (pursuit, sparse, svm, files, dataset, threads, screen, archive)
}


def show(row: Row) -> None:
    theirs = row.peer_seconds
    beside = f"{theirs:9.4f} {theirs / row.seconds:7.1f}x {row.peer}" if theirs and row.seconds else ""
    print(f"{row.job:<44} {row.seconds:9.4f} {beside}{'; ' if beside and row.note else ''}{row.note}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("sections", nargs="*", help=f"some of: {', '.join(SECTIONS)}")
    parser.add_argument("--corpus", help="a folder with speech.wav, music.wav and noise.wav at 16 kHz")
    parser.add_argument("--yardstick", help="a textbook pursuit: PROGRAM FILE SRR prints its seconds last")
    parser.add_argument("--ltfat", help="libltfat's pursuit, called likewise")
    parser.add_argument("--python", help="a Python that has spams or librosa")
    asked = parser.parse_intermixed_args()
    if unknown := set(asked.sections) - SECTIONS.keys():
        parser.error(f"no such section: {', '.join(unknown)}")
    folder = asked.build.resolve() / "bench-files"
    folder.mkdir(exist_ok=True)
    corpus = Path(asked.corpus).resolve() if asked.corpus else inputs.demo_corpus(folder)
    programs = [os.path.abspath(path) if path else None for path in (asked.yardstick, asked.ltfat, asked.python)]
    bench = Bench(asked.build.resolve(), folder, corpus, *programs)
    print(f"{'job':<44} {'seconds':>9} {'peer':>9} {'ratio':>8}")
    for name in asked.sections or SECTIONS:
        for row in SECTIONS[name](bench):
            show(row)


if __name__ == "__main__":
    main()
