#!/usr/bin/env python3
"""Runs the packaged OpenCL test suites on wgcl's driver, and compares the outcome with known_failures.txt.

Needs Debian's piglit and clblast-tests. It fails on a test that is not listed and does not pass, and on a listed one
that passes. With WGCL_LIMITS=web the list is known_failures_web.txt as well.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

HERE = Path(__file__).resolve().parent
BLAS_ROUTINES = """
    swap scal copy axpy dot dotu dotc nrm2 asum amax
    gemv gbmv hemv hbmv hpmv symv sbmv spmv trmv tbmv tpmv trsv ger geru gerc her hpr her2 hpr2 syr spr syr2 spr2
    gemm symm hemm syrk herk syr2k her2k trmm trsm
"""


@dataclass(frozen=True)
class Test:
    name: str
    command: list[str]
    verdict: Callable[[str], str]  # reads the output


def piglit_verdict(output: str) -> str:
    last = output.rpartition('PIGLIT: {"result": "')[2]
    return next((word for word in ("pass", "skip") if last.startswith(word)), "fail")


def piglit_tests() -> Iterator[Test]:
    testers = list(Path("/usr/lib").glob("*/piglit/bin/cl-program-tester"))
    if not testers:
        sys.exit("piglit is not installed")
    tester, root = testers[0], testers[0].parents[1]
    for program in sorted(tester.parent.glob("cl-*")):
        if program != tester and "interop" not in program.name:
            yield Test(f"piglit/{program.name}", [str(program)], piglit_verdict)
    for folder in (root / "tests/cl/program", root / "generated_tests/cl"):
        for case in sorted([*folder.rglob("*.cl"), *folder.rglob("*.program_test")]):
            if "amdgcn" not in case.name:
                yield Test(f"piglit/{case.relative_to(folder)}", [str(tester), str(case)], piglit_verdict)


def clblast_verdict(output: str) -> str:
    def total(outcome: str) -> int:
        return sum(map(int, re.findall(rf"(\d+) test\(s\) {outcome}", output)))

    return "pass" if total("passed") and not total("failed") else "fail"


def clblast_tests() -> Iterator[Test]:
    for routine in BLAS_ROUTINES.split():
        program = shutil.which(f"clblast_test_x{routine}") or sys.exit("clblast-tests is not installed")
        yield Test(f"clblast/{routine}", [program, "-q"], clblast_verdict)


SUITES = {"piglit": piglit_tests, "clblast": clblast_tests}


def known_failures() -> list[str]:
    """The patterns of the lists: each line is a pattern, and then the cause."""
    names = ["known_failures.txt"] + ["known_failures_web.txt"] * (os.environ.get("WGCL_LIMITS") == "web")
    lines = [line for name in names for line in (HERE / name).read_text().splitlines()]
    return [line.split()[0] for line in lines if line.strip() and not line.startswith("#")]


def outcome(test: Test, seconds: int) -> str:
    try:
        run = subprocess.run(
            test.command,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "timeout"
    return "crash" if run.returncode < 0 else test.verdict(run.stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path, help="the path of libwgcl_icd.so")
    parser.add_argument("--suite", choices=SUITES, action="append", help="default: all")
    parser.add_argument("--match", default="", metavar="REGEX", help="run only the tests with such names")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=int, default=1800, metavar="SECONDS", help="for each test")
    args = parser.parse_args()
    if not args.driver.is_file():
        parser.error(f"{args.driver} does not exist")
    # Debian's loader reads the first variable, and Khronos's the second.
    os.environ["OCL_ICD_VENDORS"] = os.environ["OCL_ICD_FILENAMES"] = str(args.driver.resolve())

    tests = [test for suite in args.suite or SUITES for test in SUITES[suite]() if re.search(args.match, test.name)]
    patterns = known_failures()
    totals: Counter[tuple[str, str]] = Counter()
    surprises = 0
    with ThreadPoolExecutor(args.jobs) as pool:
        for test, result in zip(tests, pool.map(lambda test: outcome(test, args.timeout), tests), strict=True):
            totals[test.name.split("/")[0], result] += 1
            listed = any(fnmatchcase(test.name, pattern) for pattern in patterns)
            if listed == (result == "pass"):
                surprises += 1
                print(f"unexpected {result}: {test.name}", flush=True)
    for (suite, result), count in sorted(totals.items()):
        print(f"{suite}: {count} {result}")
    return 1 if surprises or not tests else 0


if __name__ == "__main__":
    sys.exit(main())
