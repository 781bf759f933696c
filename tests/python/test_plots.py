"""What the pictures hold, read back from matplotlib's artists."""

import io
import unittest

import numpy as np
import support

import axil

try:
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot
except ImportError:
    pyplot = None

SPIKE = [("time", float), ("population", "U8"), ("cell", np.int64), ("detector", "U8")]


def texts(artists):
    return [artist.get_text() for artist in artists]


def stick(**dendrite):
    model = support.ball("hh")
    model.cells["ball"].section("dend", parent="soma(1)", segments=4, **dendrite)
    return axil.Simulation(model, backend="multicore")


@unittest.skipUnless(pyplot, "needs matplotlib")
class PlotsTest(unittest.TestCase):
    def drawn(self, figure):
        self.addCleanup(pyplot.close, figure)
        figure.savefig(io.BytesIO(), format="png", dpi=30)
        return figure.axes

    def test_panels_follow_units_and_sizes(self):
        model = support.ball("hh")
        for variable in "hh.m", "ina", "hh.h", "ik", "nai":
            model.record(variable.replace(".", "_"), at="soma(0.5)", variable=variable)
        result = support.run(model)
        axes = self.drawn(axil.plots.traces(result))
        self.assertEqual([ax.get_ylabel() for ax in axes], ["v (mV)", "hh.m, hh.h", "ina, ik (mA/cm²)", "nai (mM)"])
        np.testing.assert_array_equal(axes[2].lines[1].get_xydata().T, [result.time, result.traces["ik"]])
        with self.assertRaisesRegex(axil.InputError, "no trace 'w'"):
            axil.plots.traces(result, "w")

    def test_a_monitor_keeps_its_own_times(self):
        model = support.ball("hh", count=2, tstop=5)
        model.monitor("somas", at="soma(0.5)", sample=0.5, start=1)
        result = support.run(model)
        [ax] = self.drawn(axil.plots.traces(result, ["v", "somas"]))
        self.assertEqual(len(ax.lines), 3)
        np.testing.assert_allclose(ax.lines[2].get_xydata().T, [np.arange(1, 5.1, 0.5), result.traces["v"][40::20]])

    def test_names_are_shown_as_they_are(self):
        name = r"_a $\frac$"
        model = support.ball("hh")
        model.record(name, at="soma(0.5)")
        model.population(name, cell="ball")
        simulation = axil.Simulation(model, backend="multicore")
        raster, traces = self.drawn(simulation.run().plot())
        self.assertEqual(texts(traces.get_legend().get_texts()), ["v", name])
        self.assertIn(name, texts(raster.get_yticklabels()))
        self.assertIn(name, self.drawn(axil.plots.morphology(simulation, population=name))[0].get_title())

    def test_an_ensemble_has_a_line_and_a_row_for_each_copy(self):
        model = support.ball("hh", tstop=5)
        model.ensemble(vary={"ball.step.amp": [0.3, 0, 0.5]})
        simulation = axil.Simulation(model, backend="multicore")
        result = simulation.run()
        raster, traces = self.drawn(result.plot())
        self.assertEqual(raster.get_ylabel(), "Copy")
        self.assertEqual(texts(traces.get_legend().get_texts()), ["v[0]", "v[1]", "v[2]"])
        np.testing.assert_array_equal(traces.lines[2].get_ydata(), result.traces["v"][:, 2])
        shown = self.drawn(axil.plots.morphology(simulation, copy=2))[0].collections[0].get_array()
        self.assertEqual(set(shown), {result.traces["v"][-1, 2]})

    def test_empty_results(self):
        model = support.ball(tstop=0)
        model.records.clear()
        result = support.run(model)
        self.assertEqual(texts(self.drawn(axil.plots.summary(result))[0].texts), ["No spikes"])
        self.assertEqual(texts(self.drawn(axil.plots.traces(result))[0].texts), ["No traces"])

    def test_silent_cells_have_rows(self):
        spikes = np.array([(1, "a", 2, "spike"), (2, "b", 0, "spike")], SPIKE)
        report = {"populations": [{"name": "a", "count": 5}, {"name": "b", "count": 3}]}
        [ax] = self.drawn(axil.plots.raster(axil.Result(np.empty(0), {}, spikes, report)))
        self.assertEqual(texts(ax.get_yticklabels()), ["a (5)", "b (3)"])
        self.assertEqual(ax.lines[-1].get_xydata().tolist(), [[1, 2], [2, 5]])
        self.assertEqual(ax.get_ylim(), (7.5, -0.5))

    def test_a_lone_population_is_named_on_the_axis(self):
        [ax] = self.drawn(axil.plots.raster(support.run(support.ball(count=2))))
        self.assertEqual(ax.get_ylabel(), "Cell index (cells)")

    def test_many_spikes_show_their_rate(self):
        # Each cell fires once a millisecond, and a box is two steps of 0.5 ms.
        spikes = np.zeros(600 * 301, SPIKE)
        spikes["time"], spikes["cell"] = np.divmod(np.arange(len(spikes)), 301)
        spikes["population"] = "a"
        report = {"populations": [{"name": "a", "count": 301}], "steps": 1199, "dt_ms": 0.5}
        ax = self.drawn(axil.plots.raster(axil.Result(np.empty(0), {}, spikes, report)))[0]
        np.testing.assert_allclose(ax.collections[0].get_array(), 1000)

    def test_thinning_keeps_the_extremes(self):
        values = np.zeros(4_000_003)
        values[[1_234_567, 1_234_568, -1]] = 5, -3, 1
        result = axil.Result(np.arange(len(values), dtype=float), {"v": values}, np.empty(0, SPIKE), {})
        figure = axil.plots.traces(result)
        self.addCleanup(pyplot.close, figure)
        points = figure.axes[0].lines[0].get_xydata()
        self.assertLess(len(points), 0.6 * len(values))
        self.assertEqual(points[points[:, 1] != 0].tolist(), [[1_234_567, 5], [1_234_568, -3], [4_000_002, 1]])

    def boxes(self, segments):
        return [[*path.vertices.min(axis=0), *path.vertices.max(axis=0)] for path in segments.get_paths()]

    def test_a_cell_without_points_has_its_true_sizes(self):
        simulation = stick(length=100, diameter=2)
        ax, bar = self.drawn(axil.plots.morphology(simulation, "hh.gnabar"))
        [segments] = ax.collections
        expected = [[x, -1, x + 25, 1] for x in (20, 45, 70, 95)] + [[0, -10, 20, 10]]
        np.testing.assert_allclose(self.boxes(segments), expected, atol=1e-9)
        self.assertEqual(segments.get_array().tolist(), [None] * 4 + [0.12])
        self.assertEqual(segments.get_facecolor()[0].tolist(), [0.7, 0.7, 0.7, 1])
        self.assertEqual((ax.get_aspect(), bar.get_ylabel()), (1, "hh.gnabar"))

    def test_the_expected_type_is_named(self):
        model = support.ball()
        for plot in axil.plots.traces, axil.plots.raster, axil.plots.summary:
            with self.assertRaisesRegex(axil.InputError, "is a Model; expected an axil.Result"):
                plot(model)
        with self.assertRaisesRegex(axil.InputError, "is a Model; expected an axil.Simulation"):
            axil.plots.morphology(model)

    def test_points_are_drawn_where_they_lie(self):
        ax, _ = self.drawn(axil.plots.morphology(stick(points=[[5, 0, 0, 2], [5, 80, 0, 2]])))
        np.testing.assert_allclose(
            self.boxes(ax.collections[0])[:4], [[4, y, 6, y + 20] for y in (0, 20, 40, 60)], atol=1e-9
        )

    def test_point_neurons_have_no_morphology(self):
        model = support.ball()
        model.population("points", cell=model.cell("point", point={"capacitance": 0.2}))
        ax = self.drawn(axil.plots.morphology(axil.Simulation(model)))[0]
        self.assertIn("cells[0]", ax.get_title())

    def test_wrong_choices_of_cell_or_variable(self):
        simulation = stick(length=100, diameter=2)
        for choice, message in ({"variable": "hh.x"}, "hh.x"), ({"cell": 1}, "0 to 0"), ({"population": "x"}, "cells"):
            with self.assertRaisesRegex(axil.InputError, message):
                axil.plots.morphology(simulation, **choice)


if __name__ == "__main__":
    unittest.main()
