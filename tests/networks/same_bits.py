"""The check that results depend neither on how a run is split nor on its back end."""

import os

GPU_PLUGIN = os.environ.get("AXIL_EMULATED_GPU")


def assert_same_bits(test, model, group_sizes):
    """Runs the model in a CommandTest, whose folder then holds the results that all runs gave."""
    test.run_model(model, "--backend", "multicore", "--threads", 1)
    expected = test.contents()
    runs = [["multicore", "--threads", 3], *(["multicore", "--group-size", size] for size in group_sizes)]
    has_fused_operations = test.report()["processor"] != "sse2"
    if GPU_PLUGIN and has_fused_operations:
        test.set_environment(AXIL_GPU_PLUGIN=GPU_PLUGIN)
        runs.append(["gpu", "--threads", 1])
    for words in runs:
        test.run_model(model, "--backend", *words)
        test.assertEqual(test.contents(), expected, words)
