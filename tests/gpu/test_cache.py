"""When the kernel is compiled, and when it comes from the cache."""

import unittest

import mod_models
import models
from cases import write_model
from device import BUILD, DeviceTest, emulated_only, unsanitized_only
from harness import soma_model

# The emulated device with NVIDIA's compiler, whose code it refuses to load.
WITH_REAL_NVRTC = BUILD / "tests/emulator/libaxil-gpu-real-nvrtc.so"
WITHOUT_COMPILER = {"AXIL_EMULATOR_NO_NVRTC": 1}
# Not linear in v, since a plain leak needs no kernel.
LEAK = """NEURON { SUFFIX leak NONSPECIFIC_CURRENT i }
ASSIGNED { v (mV) i (mA/cm2) }
BREAKPOINT { i = 1e-6*(v + 50)^3 }
"""


class CacheTest(DeviceTest):
    starts_with_empty_cache = True

    def leaky(self, text=LEAK, name="leak"):
        return {**soma_model(name, tstop=1), "mechanisms": [str(self.write(f"{name}.mod", text))]}

    def entries(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())

    def assert_needs_compiler(self, model, **variables):
        run = self.attempt(model, **WITHOUT_COMPILER, **variables)
        self.assertEqual(run.status, 1)
        self.assertIn("no NVRTC", run.message)
        self.assert_nothing_leaked(run)


@emulated_only
class StandInTest(CacheTest):
    def test_built_in_mechanisms_need_no_compiler_or_cache(self):
        self.simulate(models.mixed_network(tstop=1), **WITHOUT_COMPILER)
        self.assertEqual(self.entries(), [])

    def test_entry_serves_until_the_equations_or_the_device_change(self):
        model = self.leaky()
        self.assert_needs_compiler(model)
        first = self.simulate(model)
        self.assert_same_bytes(self.simulate(model, **WITHOUT_COMPILER), first)
        self.assert_same_bytes(self.simulate(self.leaky(LEAK.replace("leak", "z"), "z"), **WITHOUT_COMPILER), first)
        self.assert_needs_compiler(model, AXIL_EMULATOR_ARCHITECTURE=80)
        self.assert_needs_compiler(self.leaky(LEAK.replace("^3", "^5")))
        self.assertEqual(len(self.entries()), 1)

    def test_damaged_or_unloadable_entry_is_rebuilt(self):
        model = self.leaky()
        expected = self.simulate(model)
        (entry,) = self.entries()
        entry.write_bytes(entry.read_bytes()[:1000])
        self.assert_needs_compiler(model)
        self.assert_same_bytes(self.simulate(model), expected)
        runs = (self.attempt(model, AXIL_EMULATOR_FAIL_CALL=call) for call in range(1, 20))
        refused = next(run for run in runs if run.log["failed_call"] == "cudaLibraryLoadData")
        self.assertEqual(refused.status, 0, refused.message)
        self.assert_same_bytes(refused, expected)
        self.assert_nothing_leaked(refused)


@emulated_only
class RealCompilerTest(CacheTest):
    def compile(self, model, **variables):
        """Returns the new entry's bytes."""
        before = self.entries()
        run = self.attempt(model, AXIL_GPU_PLUGIN=WITH_REAL_NVRTC, **variables)
        self.assertIn("cudaErrorInvalidKernelImage", run.message)
        (entry,) = set(self.entries()) - set(before)
        return entry.read_bytes()

    def test_every_kind_of_mechanism_compiles_to_machine_code(self):
        code = self.compile(mod_models.everything())
        self.assertTrue(b"\x7fELF" in code and b"\0ax_run_period\0" in code)

    @unsanitized_only
    def test_single_precision_compiles_to_machine_code(self):
        self.assertIn(b"\0ax_run_period\0", self.compile(soma_model() | {"run": {"tstop": 1, "precision": "single"}}))

    @unsanitized_only
    def test_parts_of_the_language_compile_to_machine_code(self):
        for case in ["solvers", "tables", "ions", "pointers", "events"]:
            with self.subTest(case):
                self.assertTrue(b"\x7fELF" in self.compile(write_model(case, self.folder)))

    def test_device_newer_than_the_compiler_gets_ptx(self):
        self.assertTrue(b".entry ax_run_period" in self.compile(self.leaky(), AXIL_EMULATOR_ARCHITECTURE=990))

    def test_device_older_than_the_compiler_is_refused(self):
        run = self.attempt(self.leaky(), AXIL_GPU_PLUGIN=WITH_REAL_NVRTC, AXIL_EMULATOR_ARCHITECTURE=30)
        self.assertIn("compute capability 3.0", run.message)

    def test_real_and_emulated_entries_stay_apart(self):
        model = self.leaky()
        self.simulate(model)
        self.compile(model)
        self.simulate(model, **WITHOUT_COMPILER)

    def test_missing_compiler_is_explained(self):
        for path, reason in [
            (self.folder / "libnvrtc.so", "needs NVRTC.*CUDA_HOME"),
            ("libnvrtc.so", "expected the absolute path"),
            (BUILD / "src/libaxil.so", "lacks nvrtc"),
        ]:
            run = self.attempt(self.leaky(), AXIL_GPU_PLUGIN=WITH_REAL_NVRTC, AXIL_NVRTC=path)
            self.assertEqual(run.status, 1)
            self.assertRegex(run.message, reason)


if __name__ == "__main__":
    unittest.main()
