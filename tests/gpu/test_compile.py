"""The built-in kernel compiles to machine code with both of NVIDIA's compilers, which need no device.

AXIL_BUILD names the build folder, AXIL_NVCC names nvcc, and AXIL_CUDA_LIBRARIES lists the toolkit's library folders.
AXIL_STRICTLY_BUILT lists the architectures that the build has given to nvcc with warnings as errors.
"""

import ctypes
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"
KERNEL = SOURCES / "backend/gpu/kernels/period.cu"
GENERATED = Path(os.environ["AXIL_BUILD"]) / "src/mechanisms/generate"
OPTIONS = [f"-I{SOURCES}", f"-I{GENERATED}", "--fmad=false", "--ptxas-options=-v"]


def compile_with_nvcc(architecture):
    """Returns the cubin and the log."""
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder) / "period.cubin"
        command = [os.environ["AXIL_NVCC"], *OPTIONS, "-O3", f"-arch={architecture}", "--cubin", "-o", cubin, KERNEL]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        return cubin.read_bytes() if done.returncode == 0 else b"", done.stdout


def load_nvrtc():
    paths = [Path(folder) / "libnvrtc.so" for folder in os.environ["AXIL_CUDA_LIBRARIES"].split(":")]
    return ctypes.CDLL(next((str(path) for path in paths if path.exists()), "libnvrtc.so"))


def nvrtc_output(nvrtc, program, name):
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size))
    output = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{name}")(program, output)
    return output.raw


def compile_with_nvrtc(architecture, *definitions):
    nvrtc, program = load_nvrtc(), ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), KERNEL.read_bytes(), KERNEL.name.encode(), 0, None, None)
    options = [option.encode() for option in [*OPTIONS, *definitions, f"-arch={architecture}"]]
    status = nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
    cubin = nvrtc_output(nvrtc, program, "CUBIN") if status == 0 else b""
    log = nvrtc_output(nvrtc, program, "ProgramLog").decode()
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return cubin, log


class CompileTest(unittest.TestCase):
    def check(self, compiler, architectures):
        for architecture in architectures:
            with self.subTest(architecture):
                cubin, log = compiler(architecture)
                self.assertEqual(cubin[:4], b"\x7fELF", log)
                self.assertTrue(b"\0ax_run_period\0" in cubin, "the host looks the kernel up by this name")
                self.assertNotIn("warning", log)
                if architecture == "sm_90":
                    self.assertEqual(set(re.findall(r"(\d+) bytes spill", log)), {"0"}, log)

    def test_nvcc(self):
        oldest_is_built = "75" in os.environ.get("AXIL_STRICTLY_BUILT", "").split()
        self.check(compile_with_nvcc, ["sm_90"] if oldest_is_built else ["sm_75", "sm_90"])

    def test_nvrtc(self):
        # Where there is a driver, a program found in its cache has no log.
        os.environ["CUDA_CACHE_DISABLE"] = "1"
        # It shares its code generator with nvcc, which covers the oldest architecture.
        self.check(compile_with_nvrtc, ["sm_90"])

    def test_exact_timing_compiles(self):
        cubin, log = compile_with_nvrtc("sm_90", "-DAX_EXACT_TIMING=1")
        self.assertEqual(cubin[:4], b"\x7fELF", log)
        self.assertNotIn("warning", log)


if __name__ == "__main__":
    unittest.main()
