"""Building, and the steps that check results."""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import mod_models
import models

from .check import ROOT, Check, CheckError, NotRunError

# A rehearsal tries this tool. The test suite runs everything else under emulation already.
REHEARSED_CASES = ["convergence", "interface"]
REHEARSED_SCRIPTS = ["test_transfers"]
SANITIZERS = {"memcheck": ["--leak-check", "full"], "racecheck": [], "synccheck": [], "initcheck": []}
CLEAN_SUMMARY = re.compile(r"^=+ (ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards)", re.MULTILINE)


def build(check: Check) -> str:
    options = ["-Dgpu=enabled", "-Dtests=enabled", f"-Dgpu_architectures={','.join(map(str, check.architectures))}"]
    if check.emulated:
        # The flags of tools/test, whose objects ccache then supplies.
        options.append("-Dwerror=true")
    # Meson remembers where it found each dependency, and the folder may come from another machine.
    shutil.rmtree(check.build, ignore_errors=True)
    check.require("meson", "setup", check.build, *options)
    if check.emulated:
        # A rehearsal never loads the real plug-in, which is slow to build.
        check.require("ninja", "-C", check.build, "-n", "src/libaxil-gpu.so")
    targets = ["miniapp/axil", "tests/validation/validation", check.plugin.relative_to(check.build)]
    check.require("ninja", "-C", check.build, *targets)
    devices = json.loads(check.require(check.axil, "devices", "--json"))
    if not devices["gpus"]:
        raise CheckError(f"Axil finds no GPU: {devices['gpu_problem']}")
    check.gpu = devices["gpus"][0]
    return "{name}, compute capability {compute_capability}, {multiprocessors} multiprocessors".format(**check.gpu)


def validation_cases() -> list[str]:
    sources = "".join(path.read_text() for path in (ROOT / "tests/validation").glob("*.c"))
    return sorted(set(re.findall(r'add_case\(suite, "([^"]+)"\)', sources)))


def validate(check: Check) -> str:
    cases = REHEARSED_CASES if check.emulated else validation_cases()
    n_tests, failed = 0, []
    for case in cases:
        # A process for each test would spend most of its time starting CUDA.
        status, output = check.run(
            check.build / "tests/validation/validation", AXIL_TEST_BACKEND="gpu", CK_RUN_CASE=case, CK_FORK="no"
        )
        counts = [int(count) for count in re.findall(r"Checks: (\d+)", output)]
        n_tests += sum(counts)
        # A case may hold only tests of the CPU.
        if status != 0 and counts != [0]:
            failed.append(case)
    if failed or n_tests == 0:
        raise CheckError(f"{', '.join(failed) or 'finding the tests'} failed")
    return f"{n_tests} tests" + (f", of {', '.join(cases)} only" if check.emulated else "")


def compare(check: Check) -> str:
    scripts = REHEARSED_SCRIPTS if check.emulated else ["test_results", "test_transfers", "test_mechanisms"]
    output = check.require(
        *[sys.executable, "-B", "-m", "unittest", "-v", *scripts],
        AXIL=check.axil,
        AXIL_BUILD=check.build,
        AXIL_TEST_DEVICE="emulated" if check.emulated else "real",
        PYTHONPATH=f"{ROOT}/tests/gpu:{ROOT}/tests/miniapp:{ROOT}/tests/mechanisms",
    )
    return f"{output.count('... ok')} tests"


def sanitized_models() -> dict[str, tuple[dict[str, Any], list[str], int]]:
    """Each with its options and the exit status that it should give."""
    return {
        "groups": (models.mixed_network(tstop=3), ["--group-size", "7"], 0),
        "global-workspace": (models.giant_among_dwarfs(), ["--tstop", "0.5"], 0),
        "burst": (models.burst(), [], 0),
        "growing-batch": (models.volleys([1, 2000]), [], 0),
        "mod-files": (mod_models.everything(), ["--tstop", "1.5"], 0),
        "runaway": (models.runaway(), ["--tstop", "1"], 1),
    }


def find_sanitizer() -> str | None:
    nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
    return shutil.which("compute-sanitizer") or shutil.which(nvcc.with_name("compute-sanitizer"))


def failing_models(check: Check, *wrapper: object) -> list[str]:
    failed = []
    for name, (model, options, expected_status) in sanitized_models().items():
        path = check.scratch / f"{name}.json"
        path.write_text(json.dumps(model))
        command = [check.axil, "run", path, "--backend", "gpu", "--threads", 2, "--out", check.scratch / name]
        status, output = check.run(*wrapper, *command, "--quiet", *options)
        # The intended failure names a voltage. The sanitizer may lose the status, and speaks in its summary.
        ended_as_intended = status in {0, expected_status} and (expected_status == 0 or " mV" in output)
        if not ended_as_intended or (wrapper and not CLEAN_SUMMARY.search(output)):
            failed.append(name)
    return failed


def sanitize(check: Check) -> str:
    if check.emulated:
        if failed := failing_models(check):
            raise CheckError(f"{', '.join(failed)} failed")
        raise NotRunError("compute-sanitizer needs a real card; its models ran without it")
    if not (sanitizer := find_sanitizer()):
        raise NotRunError("compute-sanitizer is neither on PATH nor beside nvcc")
    faults = []
    for tool, options in SANITIZERS.items():
        if failed := failing_models(check, sanitizer, "--tool", tool, *options):
            faults.append(f"{tool} failed on {', '.join(failed)}")
    if faults:
        raise CheckError("; ".join(faults))
    return f"{', '.join(SANITIZERS)} found nothing in {len(sanitized_models())} models"
