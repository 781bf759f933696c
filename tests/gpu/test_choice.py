"""Finding the plug-in and a device, and choosing between back ends."""

import json
import shutil
import subprocess
import unittest

import models
from device import BUILD, PLUGIN, DeviceTest, emulated_only, start, unsanitized_only
from harness import AXIL


def cables(n_compartments, delay_steps=40, cell_compartments=100):
    """One step of unbranched cells."""
    cell = models.ball()
    dendrite = {"name": "dend", "parent": "soma(1)", "length": 500, "diameter": 1, "segments": cell_compartments - 1}
    cell["morphology"]["sections"].append(dendrite)
    model = models.network([cell], n_compartments // cell_compartments, tstop=0.025)
    return {**model, "projections": [{**model["projections"][1], "delay": delay_steps * 0.025}], "record": {}}


@emulated_only
class ChoiceTest(DeviceTest):
    def devices(self, **variables):
        done = start("devices", "--json", **variables)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def choice(self, model, **variables):
        return self.simulate(model, backend="auto", **variables).report["backend"]

    def assert_unavailable(self, reason, **variables):
        run = self.attempt(cables(100), **variables)
        self.assertEqual(run.status, 2)
        self.assertRegex(run.message, reason)
        self.assertFalse(self.out.exists())
        devices = self.devices(**variables)
        self.assertEqual(devices["gpus"], [])
        self.assertRegex(devices["gpu_problem"], reason)
        self.assertRegex(start("devices", **variables).stdout, reason)
        self.assertEqual(self.choice(cables(50000), **variables), "multicore")

    def copy_library(self):
        """Variables that make the command use a libaxil with nothing beside it."""
        shutil.copy(BUILD / "src/libaxil.so.0", self.folder)
        return {"LD_LIBRARY_PATH": self.folder, "AXIL_GPU_PLUGIN": ""}

    def test_devices_are_listed(self):
        devices = self.devices(AXIL_EMULATOR_DEVICES=2, AXIL_EMULATOR_MEMORY_BYTES=3 << 30)
        listed = [(gpu["name"], gpu["memory_bytes"]) for gpu in devices["gpus"]]
        self.assertEqual(listed, [("emulated GPU", 3 << 30)] * 2)
        self.assertIsNone(devices.get("gpu_problem"))
        self.assertIn("gpu 0: emulated GPU", start("devices").stdout)

    def test_no_device(self):
        self.assert_unavailable("cudaErrorNoDevice", AXIL_EMULATOR_DEVICES=0)

    @unsanitized_only
    def test_real_plugin_loads_and_says_that_it_has_no_device(self):
        # Under AddressSanitizer, an installed driver cannot start at all.
        reason = "no NVIDIA driver|cudaGetDeviceCount failed"
        self.assert_unavailable(reason, AXIL_GPU_PLUGIN="", CUDA_VISIBLE_DEVICES="")

    def test_no_plugin(self):
        self.assert_unavailable("no libaxil-gpu.so beside libaxil", **self.copy_library())

    def test_plugin_beside_the_library(self):
        shutil.copy(PLUGIN, self.folder)
        self.simulate(cables(100), **self.copy_library())

    def test_named_plugin_that_is_missing_or_something_else(self):
        self.assert_unavailable("cannot load .*missing.so", AXIL_GPU_PLUGIN=self.folder / "missing.so")
        self.assert_unavailable("not a GPU plug-in", AXIL_GPU_PLUGIN=BUILD / "src/libaxil.so")

    def test_plugin_of_another_version(self):
        folder = BUILD / "tests/gpu"
        self.assert_unavailable("version 0.0.0 .*; expected ", AXIL_GPU_PLUGIN=folder / "libother-release.so")
        reason = r"\(interface (\d+)\); expected \S+ \(interface (?!\1\))"
        self.assert_unavailable(reason, AXIL_GPU_PLUGIN=folder / "libother-interface.so")

    def test_library_and_command_need_no_cuda(self):
        for program in [AXIL, BUILD / "src/libaxil.so"]:
            self.assertNotRegex(subprocess.check_output(["ldd", program], text=True), "libcuda|libnv|libaxil-gpu")

    def test_auto_takes_the_gpu_for_a_large_model(self):
        self.assertEqual([self.choice(cables(size)) for size in [49900, 50000]], ["multicore", "gpu"])

    def test_auto_leaves_short_periods_to_the_cpu(self):
        self.assertEqual([self.choice(cables(50000, steps)) for steps in [15, 16]], ["multicore", "gpu"])

    def test_auto_asks_more_of_a_model_where_there_are_many_threads(self):
        # The cells are 101 nodes high, which asks 10,100 compartments for each thread.
        self.assertEqual([self.choice(cables(50500), threads=count) for count in [6, 5]], ["multicore", "gpu"])

    def test_auto_passes_over_a_device_that_cannot_be_opened(self):
        # The fourth call loads the kernel, which a card that is too old refuses.
        run = self.simulate(cables(50000), backend="auto", AXIL_EMULATOR_FAIL_CALL=4)
        self.assertEqual((run.log["failed_call"], run.report["backend"]), ("cudaLibraryLoadData", "multicore"))
        self.assert_nothing_leaked(run)

    def test_auto_says_why_it_passed_over_a_device_that_is_too_small(self):
        run = self.simulate(cables(50000), backend="auto", AXIL_EMULATOR_MEMORY_BYTES=100000)
        self.assertEqual(run.report["backend"], "multicore")
        self.assertRegex(run.report["gpu_problem"], r"needs \d+ bytes .* 100000 are free")
        self.assert_same_bytes(run, self.simulate(cables(50000), backend="multicore"))
        self.assert_nothing_leaked(run)

    def test_auto_leaves_a_few_tall_cells_to_the_cpu(self):
        self.assertEqual(self.choice(cables(50000, cell_compartments=1000)), "multicore")

    def test_cpu_run_makes_no_cuda_call(self):
        for backend, size in [("auto", 100), ("multicore", 50000)]:
            run = self.simulate(cables(size), backend=backend)
            self.assertEqual(run.log, {})
            self.assertNotIn("gpu", run.report)


if __name__ == "__main__":
    unittest.main()
