#!/usr/bin/env python3
"""Times gabp's reader and writer against SciPy's (1.12 or later), in turns, and prints medians."""
import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import scipy.io
import scipy.sparse


def time_gabp(program, source, target, threads):
    printed = subprocess.run([program, source, target, str(threads)], check=True, capture_output=True).stdout
    return [float(word) for word in printed.split()]


def time_scipy(source, target, threads):
    """The write is of the lower triangle, like gabp's, and extracting that is not counted."""
    scipy.io._fast_matrix_market.PARALLELISM = threads
    start = time.perf_counter()
    a = scipy.io.mmread(source).tocsr()
    read = time.perf_counter() - start
    lower = scipy.sparse.tril(a, format="coo")
    start = time.perf_counter()
    scipy.io.mmwrite(target, lower, symmetry="general")
    return [read, time.perf_counter() - start]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("time_io", help="the program built from time_io.cpp")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    print("file\tMB\tthreads\tread\tSciPy\twrite\tSciPy\tpeak/matrix\tfrom_csr both\tfrom_csr lower")
    for source in args.files:
        for threads in args.threads:
            runs = []
            for _ in range(args.repeats):
                with tempfile.TemporaryDirectory() as folder:
                    ours = time_gabp(args.time_io, source, f"{folder}/gabp.mtx", threads)
                    theirs = time_scipy(source, f"{folder}/scipy.mtx", threads)
                runs.append([ours[0], theirs[0], ours[1], theirs[1], *ours[2:]])
            medians = (f"{statistics.median(column):.3f}" for column in zip(*runs))
            print(source.stem, round(source.stat().st_size / 1e6), threads, *medians, sep="\t", flush=True)


if __name__ == "__main__":
    main()
