"""from_neuron against NEURON itself, on small models."""

import gc
import importlib.util
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np

import axil

# One build of nrnivmodl serves all tests.
MECHANISMS = {
    "calcium": """
        NEURON { SUFFIX calcium USEION ca READ eca WRITE ica RANGE g, scale GLOBAL half }
        PARAMETER { g = 0.0005  half = -40  scale[2] }
        ASSIGNED { v eca ica }
        BREAKPOINT { ica = (g + scale[1])*(v - eca)/(1 + exp((half - v)/5)) }
    """,
    "pool": """
        NEURON { SUFFIX pool USEION ca READ ica WRITE cai }
        ASSIGNED { ica }
        STATE { cai }
        BREAKPOINT { SOLVE fill METHOD cnexp }
        DERIVATIVE fill { cai' = -0.01*ica - cai/20 }
    """,
    "gated": """
        NEURON { SUFFIX gated POINTER gate RANGE steps NONSPECIFIC_CURRENT i }
        ASSIGNED { v gate steps i }
        BREAKPOINT { i = 0.001*gate*(v + 80) }
        AFTER SOLVE { steps = steps + 1 }
    """,
    "Replay": """
        NEURON { ARTIFICIAL_CELL Replay }
        ASSIGNED { count gap }
        INITIAL { count = 0  net_send(0, 1) }
        NET_RECEIVE(weight) {
            net_event(t)
            VERBATIM
            { static const double gaps[] = {2.3, 9.01}; gap = gaps[(int)count % 2]; }
            ENDVERBATIM
            count = count + 1
            net_send(gap, 1)
        }
    """,
    "AMPA": """
        NEURON { POINT_PROCESS AMPA RANGE level NONSPECIFIC_CURRENT i }
        PARAMETER { level = 0.1 }
        ASSIGNED { i }
        BREAKPOINT { i = -level }
    """,
    "Follower": """
        NEURON { POINT_PROCESS Follower POINTER other RANGE gain, bias NONSPECIFIC_CURRENT i }
        PARAMETER { gain = 0.001 }
        ASSIGNED { other bias i }
        BREAKPOINT { i = gain*(other - bias) }
        NET_RECEIVE(weight, kept) { INITIAL { weight = weight } kept = kept + weight }
    """,
}


def setUpModule():
    global h, folder
    if importlib.util.find_spec("neuron") is None:
        raise unittest.SkipTest("NEURON is not installed: pip install neuron")
    os.environ.setdefault("NEURON_MODULE_OPTIONS", "-nogui")
    import neuron

    h = neuron.h
    folder = Path(tempfile.mkdtemp())
    unittest.addModuleCleanup(shutil.rmtree, folder)
    for name, text in MECHANISMS.items():
        (folder / f"{name}.mod").write_text(text)
    command = shutil.which("nrnivmodl", path=Path(sys.executable).parent) or "nrnivmodl"
    # Built without the sanitizers that a test run may have loaded.
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    subprocess.run([command], cwd=folder, env=environment, check=True, capture_output=True)
    neuron.load_mechanisms(str(folder))
    (folder / "pool.mod").unlink()  # Its text must then come from NEURON.
    h.load_file("stdrun.hoc")


def section(name, *mechanisms, length=20, diameter=20, segments=1):
    made = h.Section(name=name)
    made.L, made.diam, made.nseg = length, diameter, segments
    for mechanism in mechanisms:
        made.insert(mechanism)
    return made


def configured(thing, **values):
    for name, value in values.items():
        setattr(thing, name, value)
    return thing


def step(segment, amp=0.3):
    return configured(h.IClamp(segment), delay=1, dur=100, amp=amp)


def connect(source, target, weight, delay=1):
    netcon = h.NetCon(source._ref_v, target, sec=source.sec) if hasattr(source, "sec") else h.NetCon(source, target)
    netcon.weight[0], netcon.delay = weight, delay
    return netcon


class NeuronTest(unittest.TestCase):
    def setUp(self):
        gc.collect()
        self.assertEqual(list(h.allsec()), [])
        configured(h, tstop=30, dt=0.025, celsius=6.3, v_init=-65, secondorder=0, usetable_hh=1)
        filters = warnings.catch_warnings()
        filters.__enter__()
        self.addCleanup(filters.__exit__, None, None, None)
        warnings.simplefilter("error", axil.ModelWarning)

    def agreed(self, **arguments):
        # Rounding differs, and a spike's upstroke magnifies it.
        comparison = axil.compare_with_neuron(tolerance=1e-6, backend="multicore", **arguments)
        self.assertTrue(comparison, comparison)
        return comparison.result

    def refusal(self, **arguments):
        with self.assertRaises(axil.InputError) as caught:
            axil.from_neuron(**arguments)
        return str(caught.exception)


class Cells(NeuronTest):
    def test_spikes_are_those_of_an_ordinary_run(self):
        soma = section("soma", "hh")
        _clamp = step(soma(0.5))
        watch, times = configured(connect(soma(0.5), None, 0), threshold=0), h.Vector()
        watch.record(times)
        trace = h.Vector().record(soma(0.5)._ref_v)
        result = axil.Simulation(axil.from_neuron()).run()
        h.run()
        self.assertGreater(len(times), 1)
        np.testing.assert_allclose(result.spikes["time"], times, atol=1e-8)
        np.testing.assert_allclose(result.traces["v"], trace, atol=1e-6)

    def test_sections_hang_by_either_end_from_anywhere(self):
        soma = section("soma", "hh", segments=3)
        branches, record = [], {}
        for i, (x, end) in enumerate([(0, 0), (0.4, 1), (1, 1), (0, 0), (1, 0), (0.25, 1)]):
            branch = section("dend", "pas", length=200, segments=4)
            branch.connect((soma if i < 3 else branches[2])(x), end)
            for segment in branch:
                configured(segment, diam=1 + 2 * segment.x, g_pas=1e-4 * (1 + segment.x), cm=1 + segment.x)
            if i % 2:
                for along, diameter in [(0, 3), (40, 1), (150, 0.5)]:
                    branch.pt3dadd(along, 2 * along, 7, diameter)
            branch.Ra = 100 + i
            branches.append(branch)
            record |= {f"{i} {j}": branch(at) for j, at in enumerate([0, 0.25, 0.5, 0.9, 1])}
        _clamps = step(branches[2](0.25), 1), step(branches[1](0)), step(branches[2](1))
        self.assertGreater(len(self.agreed(record=record).spikes), 0)

    def assert_in_place(self, model, sections, tolerance_um):
        for one in sections:
            place = model.locate(one)
            segments = model.export(segments=place["population"])
            own = segments[segments["cell"] == place["cell"]][int(one.name() == "dend")]
            ends = [[one.x3d(i), one.y3d(i), one.z3d(i)] for i in (0, one.n3d() - 1)]
            np.testing.assert_allclose([[own[a + end] for a in "xyz"] for end in "01"], ends, atol=tolerance_um, rtol=0)

    def test_shifted_and_rotated_cells_keep_their_coordinates(self):
        somas = []
        for start, along in [
            ([5, 0, 0], [0, 20, 0]),
            ([500.5, -3, 70], [0, 20, 0]),
            ([5, 0, 0], [20, 0, 0]),
            ([0, 0, 0], [0, -20, 0]),
            ([0, 1000, 0], [20, 0, 0]),
        ]:
            somas.append(section("soma", "hh"))
            for point in start, np.add(start, along):
                somas[-1].pt3dadd(*map(float, point), 20)
        model = axil.from_neuron()
        self.assertEqual([population["count"] for population in model.populations.values()], [2, 2, 1])
        self.assert_in_place(model, somas, 0)

    def test_cells_that_define_shape_spreads_stay_one_population(self):
        sections = []
        for _ in range(300):
            sections += [section("soma", "hh"), section("dend", "pas", length=123.4, diameter=2)]
            sections[-1].connect(sections[-2])
        h.define_shape()
        model = axil.from_neuron()
        self.assertEqual([population["count"] for population in model.populations.values()], [300])
        self.assertGreater(sections[-1].z3d(0), 1e4)
        self.assert_in_place(model, sections[:4] + sections[-2:], 1e-4)

    def test_a_section_that_loses_its_coordinates_gives_a_warning(self):
        soma, dend = section("soma", "hh"), section("dend", "pas")
        for x in 0, 0.7:
            soma.pt3dadd(1e5 + 20 * x, 0, 0, 20)
            dend.pt3dadd(x, 0, 0, 2)
        dend.connect(soma)
        h.define_shape()
        with self.assertWarnsRegex(axil.ModelWarning, "1 section, such as dend, no longer give NEURON's length"):
            axil.from_neuron()

    def test_settings_follow_neuron_unless_given(self):
        soma = section("soma", "hh")
        _clamp = step(soma(0.5))
        configured(h, secondorder=2, usetable_hh=0, celsius=12, dt=0.02, v_init=-70)
        self.agreed(record={"m": (soma(0.5), "m_hh"), "h": (soma(0.5), "hh.h")}, celsius=15)
        expected = {"tstop": 3, "dt": 0.02, "v_init": -70, "celsius": 12, "method": "crank-nicolson", "tables": False}
        self.assertEqual(axil.from_neuron(tstop=3).run, expected)

    def test_ions_globals_and_arrays(self):
        soma, dend = section("soma", "hh", "calcium", "pool"), section("dend", "calcium", diameter=2, segments=3)
        dend.connect(soma)
        configured(soma, ek=-80, cai=0.5)
        dend(0.9).eca = 90
        dend(0.1).scale_calcium[1] = 0.001
        _clamp = step(soma(0.5))
        self.addCleanup(configured, h, cai0_ca_ion=h.cai0_ca_ion, half_calcium=h.half_calcium)
        configured(h, cai0_ca_ion=0.002, half_calcium=-35)
        record = {"v": dend(0.9), "cai": (soma(0.5), "cai"), "eca": (soma(0.5), "eca")}
        self.assertEqual(self.agreed(record=record).traces["cai"][0], 0.002)
        h.ion_style("ca_ion", 0, 1, 0, 0, 0, sec=soma)
        soma.eca = 140
        traces = self.agreed(record=record).traces
        self.assertEqual((traces["cai"][0], traces["eca"][-1]), (0.5, 140))

    def test_pointers_within_a_cell(self):
        soma, dend = section("soma", "hh"), section("dend", "pas", length=300, diameter=1, segments=3)
        dend.connect(soma)
        clamp = step(soma(0.5))
        followers = [configured(h.Follower(dend(0.5)), bias=0.5 * i) for i in range(4)]
        targets = [dend(1)._ref_v, soma(0.5)._ref_m_hh, soma(0.5)._ref_ina, clamp._ref_amp]
        for follower, target in zip(followers, targets, strict=True):
            follower._ref_other = target
        self.agreed(record={f"i{i}": (follower, "i") for i, follower in enumerate(followers)})

    def test_gap_junctions_are_pointed_to_model_junction(self):
        somas = [section("soma", "pas") for _ in range(2)]
        _clamp = step(somas[0](0.5), amp=0.1)
        halves = [h.Follower(soma(0.5)) for soma in somas]
        halves[0]._ref_other, halves[1]._ref_other = somas[1](0.5)._ref_v, somas[0](0.5)._ref_v
        self.assertRegex(self.refusal(), r'Follower, whose POINTER .* model.junction: Follower.*ignore="junctions"')
        model = axil.from_neuron(ignore="junctions", record={"v": somas[1](0.5)})
        one, other = (model.locate(soma(0.5)) for soma in somas)
        edges = {"source": [one["cell"]], "cell": [other["cell"]]}
        model.junction(
            one["population"], other["population"], at=[one["at"], other["at"]], edges=edges, conductance=1e-2
        )
        # The steady state of two equal leaks and the junction, after 29 time constants.
        leak = 0.001 * somas[0](0.5).area() * 1e-2
        expected = -70 + 0.1 * 1e-2 / (leak * (leak + 2e-2))
        self.assertAlmostEqual(axil.Simulation(model).run().traces["v"][-1], expected, places=8)
        halves[0]._ref_other = somas[1](0.5)._ref_i_pas
        self.assertIn("aims outside its own cell", self.refusal(ignore="junctions"))

    def test_a_mechanism_may_have_the_name_of_a_built_in_one(self):
        soma = section("soma", "pas")
        _own = configured(h.AMPA(soma(0.5)), level=0.2)
        self.assertGreater(self.agreed().traces["v"][-1], -60)

    def test_pointers_of_density_mechanisms(self):
        soma = section("soma", "hh", "gated", length=300, diameter=2, segments=3)
        _clamp = step(soma(0.1))
        for segment in soma:
            segment._ref_gate_gated = segment._ref_n_hh
        self.agreed()
        soma(0.1)._ref_gate_gated = soma(0.9)._ref_n_hh
        self.assertIn("aims elsewhere from each segment", self.refusal())
        soma(0.5)._ref_gate_gated = soma(0.9)._ref_n_hh
        self.agreed()
        soma(0.5).steps_gated = 7
        self.assertIn("Axil starts it at 0: soma(0.5).steps_gated", self.refusal())

    def test_neuron_is_left_as_it_was(self):
        soma = section("soma", "hh")
        synapse = h.ExpSyn(soma(0.5))
        noise = configured(h.NetStim(), start=0, interval=2, noise=1, number=100)
        _netcon = connect(noise, synapse, 0.005)
        trace = h.Vector().record(soma(0.5)._ref_v)
        h.run()
        expected = trace.to_python()
        h.stdinit()
        h.continuerun(11)
        self.agreed(dt=0.05, celsius=10)
        h.continuerun(30)
        self.assertEqual(trace.to_python(), expected)

    def test_neuron_may_use_threads(self):
        somas = [section("soma", "hh") for _ in range(2)]
        _clamp = step(somas[1](0.5))
        self.addCleanup(h.ParallelContext().nthread, 1)
        h.ParallelContext().nthread(2)
        self.agreed()


class Networks(NeuronTest):
    def ring(self):
        somas = [section("soma", "hh") for _ in range(4)]
        synapses = [configured(h.Exp2Syn(soma(0.5)), tau2=2) for soma in somas]
        netcons = [connect(somas[i - 1](0.5), synapses[i], 0.01 + 0.001 * i, 3 + i) for i in range(4)]
        kick = configured(h.NetStim(), start=1, number=1)
        return somas, synapses, netcons, (kick, connect(kick, synapses[0], 0.02, 0))

    def test_alike_cells_share_a_population_and_can_be_found(self):
        somas, synapses, netcons, _kick = self.ring()
        self.assertEqual(self.agreed().spikes["cell"].tolist()[:5], [0, 1, 2, 3, 0])
        model = pickle.loads(pickle.dumps(axil.from_neuron()))
        self.assertEqual(model.populations["cell"]["count"], 4)
        self.assertEqual(model.locate(somas[2]), {"population": "cell", "cell": 2, "on": "soma[0]"})
        simulation = axil.Simulation(model)
        self.assertEqual(simulation.get("hh.gl", **model.locate(somas[2](0.5))), [0.0003])
        self.assertEqual(simulation.get("tau2", **model.locate(synapses[3])), [2])
        for netcon in netcons:
            self.assertEqual(simulation.get("weight", **model.locate(netcon)), [netcon.weight[0]])

    def test_single_connections_can_be_set(self):
        _somas, _synapses, netcons, _kick = self.ring()
        model = axil.from_neuron()
        simulation = axil.Simulation(model)
        simulation.set("weight", 0, **model.locate(netcons[2]))
        netcons[2].weight[0] = 0
        np.testing.assert_array_equal(simulation.run().spikes, self.agreed().spikes)
        simulation.set("weight", [3, 1], projection=0, connection=[3, 1])
        for values, connection in [(1, 4), (1, -1), (1, 0.5), (1, [True]), ([1, 2, 3], [0, 1])]:
            with self.assertRaisesRegex(axil.InputError, "connection"):
                simulation.set("weight", values, projection=0, connection=connection)
        with self.assertRaisesRegex(axil.InputError, "expected projection="):
            simulation.get("weight", connection=0)
        self.assertEqual(simulation.get("weight", projection=0).tolist(), [0.01, 1, 0, 3])
        self.assertEqual(simulation.get("delay", projection=0, connection=[2, 0]).tolist(), [5, 3])

    def test_running_past_the_imported_trains_warns(self):
        _somas, _synapses, _netcons, (kick, _) = self.ring()
        axil.Simulation(axil.from_neuron()).run(40)
        kick.number = 100
        model = axil.from_neuron()
        simulation = axil.Simulation(model)
        simulation.run()
        with self.assertWarnsRegex(axil.ModelWarning, "only up to 30 ms"):
            simulation.run(40)
        model.run["tstop"] = 40
        with self.assertWarnsRegex(axil.ModelWarning, "tstop=40"):
            axil.Simulation(model).run()

    def test_parameters_that_initial_clamps(self):
        clock = configured(h.NetStim(), start=1, interval=1.5, number=20)
        cells = h.IntFire2(), configured(h.IntFire2(), taus=5), h.IntFire4()
        _netcons = [connect(clock, cell, 0.6) for cell in cells]
        warnings.filterwarnings("ignore", ".*printf prints nothing")
        self.assertGreater(len(self.agreed().spikes), 2)

    def test_references_can_be_recorded(self):
        somas, synapses, _netcons, _kick = self.ring()
        pairs = [(somas[1](0.5), name) for name in ("v", "m_hh", "ina")] + [(somas[2](1), "v"), (synapses[1], "g")]
        given = axil.from_neuron(record={f"r{i}": getattr(a, f"_ref_{b}") for i, (a, b) in enumerate(pairs)})
        expected = axil.from_neuron(record={f"r{i}": pair for i, pair in enumerate(pairs)})
        self.assertEqual(given.to_dict()["record"], expected.to_dict()["record"])
        for other in (h._ref_t, h._ref_celsius, h.Vector(1)._ref_x[0], "v"):
            self.assertIn("expected a segment", self.refusal(record={"t": other}))

    def test_comparison_points_out_half_steps(self):
        soma = section("soma", "hh")
        synapse, clock = h.ExpSyn(soma(0.5)), configured(h.NetStim(), start=2)
        _netcon = connect(clock, synapse, 0.01, 0.75)
        self.assertIn(".75 ms lies half-way", str(axil.compare_with_neuron(dt=0.1, tstop=100)))

    def test_a_saved_model_gives_the_same(self):
        _ring = self.ring()
        model = axil.from_neuron()
        with tempfile.TemporaryDirectory() as out:
            model.save(Path(out, "ring.json"))
            loaded = axil.Simulation(axil.Model.load(Path(out, "ring.json"))).run()
        np.testing.assert_array_equal(loaded.spikes, axil.Simulation(model).run().spikes)

    def test_inactive_and_sourceless_netcons_send_nothing(self):
        _somas, synapses, netcons, _kick = self.ring()
        netcons[2].active(False)
        _unused = connect(None, synapses[3], 1)
        self.assertEqual(self.agreed().spikes["cell"].tolist(), [0, 1])

    def test_noisy_trains_are_neurons_own(self):
        soma = section("soma", "hh")
        synapse = h.ExpSyn(soma(0.5))
        stims = [configured(h.NetStim(), start=0, interval=3, number=1e9, noise=noise) for noise in (1, 0.5, 1)]
        stims[2].noiseFromRandom123(4, 5, 6)
        _netcons = [connect(stim, synapse, 0.02, 0.3) for stim in stims]
        self.assertGreater(len(self.agreed(record={"g": (synapse, "g")}).spikes), 0)

    def test_generators_written_in_c_are_played_by_neuron(self):
        soma = section("soma", "hh")
        synapse, replay = h.ExpSyn(soma(0.5)), h.Replay()
        _netcon = connect(replay, synapse, 0.02, 0)
        self.agreed()
        times = axil.from_neuron(tstop=14).tables["Replay.csv"]["time"]
        np.testing.assert_allclose(times, [0, 2.3, 11.31, 13.61])

    def test_artificial_cells_and_counters(self):
        soma = section("soma", "hh")
        synapse, counter = configured(h.ExpSyn(soma(0.5)), tau=2), h.APCount(soma(0.5))
        clock = configured(h.NetStim(), start=1, interval=1.5, number=20)
        summer = configured(h.IntFire1(), tau=10, refrac=8)
        burst = configured(h.NetStim(), start=-1, interval=1, number=2)
        _netcons = connect(clock, summer, 0.5), connect(summer, burst, 1), connect(burst, synapse, 0.01)
        spikes = self.agreed().spikes
        self.assertEqual(
            set(spikes["detector"]), {"IntFire1", "NetStim", axil.from_neuron().locate(counter)["detector"]}
        )

    def test_connections_by_gid(self):
        somas = [section("soma", "hh") for _ in range(2)]
        _clamp, synapse = step(somas[0](0.5)), configured(h.ExpSyn(somas[1](0.5)), tau=2)
        context = h.ParallelContext()
        self.addCleanup(context.gid_clear)
        context.set_gid2node(7, 0)
        context.cell(7, configured(connect(somas[0](0.5), None, 0), threshold=-20))
        netcon = configured(context.gid_connect(7, synapse), delay=2)
        netcon.weight[0] = 0.02
        self.assertEqual(len(set(self.agreed().spikes["population"])), 2)

    def test_a_cell_without_netcons_is_watched_at_the_soma(self):
        soma = section("soma", "hh")
        _clamp = step(soma(0.5))
        self.assertGreater(len(self.agreed(threshold=0).spikes), 0)
        self.assertEqual(len(self.agreed(threshold=None).spikes), 0)


class Refusals(NeuronTest):
    def test_everything_is_listed_at_once(self):
        a, b = section("a", "hh", "extracellular"), section("b", "calcium", "pool")
        b.rallbranch = 2
        h.ion_style("ca_ion", 3, 2, 1, 0, 1, sec=b)
        follower, clamp = h.Follower(a(0.5)), step(b(0.5))
        follower._ref_other = b(0.5)._ref_v
        netcon = connect(b(0.5), follower, 1)
        netcon.weight[1] = 3
        gate = h.NetCon(a(0.5)._ref_m_hh, None, sec=a)
        played = h.Vector([1])
        played.play(clamp._ref_amp, 1)
        handler = h.FInitializeHandler(lambda: None)
        message = self.refusal()
        for words in ["extracellular mechanism: a", "rallbranch: b", "ion_style", f"own cell: {follower}"]:
            self.assertIn(words, message)
        for words in [f"Vector.play: {played}", str(handler), f"not reset: {netcon}", f"a voltage: {gate}"]:
            self.assertIn(words, message)

    def test_cvode_and_linear_mechanisms(self):
        soma = section("soma", "pas")
        parts = h.Matrix(1, 1), h.Matrix(1, 1), h.Vector(1), h.Vector(1)
        _linear = h.LinearMechanism(*parts, 0.5, sec=soma)
        self.addCleanup(h.CVode().active, 0)
        h.CVode().active(1)
        self.assertRegex(self.refusal(), "(?s)CVode is active.*LinearMechanism")
        self.agreed(ignore=["cvode", "linear_mechanisms"], dt=0.025)

    def test_mechanisms_that_axil_lacks(self):
        _soma, _pattern = section("soma", "fastpas"), h.PatternStim()
        self.assertRegex(self.refusal(), "(?s)(?=.*mechanism fastpas)(?=.*mechanism PatternStim)")

    def test_transferred_voltages(self):
        a, b = section("a", "pas"), section("b", "pas")
        follower = h.Follower(a(0.5))
        follower._ref_other = a(0.5)._ref_v
        context = h.ParallelContext()
        self.addCleanup(context.gid_clear)
        context.source_var(b(0.5)._ref_v, 1, sec=b)
        context.target_var(follower, follower._ref_bias, 1)
        context.setup_transfer()
        self.assertIn(f"{follower}.bias", self.refusal())

    def test_played_randoms(self):
        soma = section("soma", "hh")
        clamp, clock, noise = step(soma(0.5)), h.NetStim(), configured(h.NetStim(), start=0, noise=1)
        _idle, drawn = h.Random(), h.Random()
        drawn.Random123(1, 2, 3)
        drawn.negexp(1)
        noise.noiseFromRandom(drawn)
        axil.from_neuron()
        for target in (clamp._ref_amp, soma(0.5)._ref_gl_hh, soma(0.5)._ref_v, clock._ref_start):
            random = h.Random()
            random.poisson(0.001)  # Its first values are all alike.
            random.play(target)
            self.assertIn(f'Random.play: {random} (ignore="play"', self.refusal())
            axil.from_neuron(ignore="play")
            del random

    def test_parameters_that_something_else_changes(self):
        soma = section("soma", "pas")
        clamp, played = step(soma(0.5)), h.Vector([1, 2])
        played.play(clamp._ref_dur, h.dt)

        def change():
            clamp.amp = soma.g_pas = h.t

        h.CVode().extra_scatter_gather(0, change)
        self.addCleanup(h.CVode().extra_scatter_gather_remove, change)
        self.assertIn(f"callback: {clamp}.amp, soma(0.5).g_pas (", self.refusal(ignore="play"))

    def test_events_queued_by_hand(self):
        soma = section("soma", "pas")
        synapse = h.ExpSyn(soma(0.5))
        netcon = connect(None, synapse, 1)
        self.addCleanup(h.finitialize)
        h.finitialize()
        netcon.event(5)
        self.assertIn("queued by hand", self.refusal())

    def test_an_init_of_ones_own(self):
        _soma = section("soma", "pas")
        self.addCleanup(h, "proc init() { finitialize(v_init) fcurrent() }")
        h("proc init() { forall { e_pas = -50 } finitialize(v_init) }")
        self.assertIn("init()", self.refusal())
        h.init()
        self.agreed()

    def test_wrong_arguments(self):
        self.assertIn("nothing to simulate", self.refusal())
        soma = section("soma", "pas")
        self.assertIn("ignore: holds 'all'", self.refusal(ignore="all"))
        self.assertIn("has no variable 'm_hh'", self.refusal(record={"m": (soma(0.5), "m_hh")}))
        self.assertIn("expected a segment", self.refusal(record={"v": soma}))
        self.assertIn("expected a dict", self.refusal(record=[soma(0.5)]))
        self.assertIn("missing.mod", self.refusal(mechanisms="missing.mod"))
        self.assertIn("dt: is nan", self.refusal(dt=float("nan")))

    def test_comparison_finds_the_first_difference(self):
        soma = section("soma", "hh")
        clamp = step(soma(0.5), 0)
        amplitudes, times = h.Vector([0, 0.5]), h.Vector([0, 10])
        amplitudes.play(clamp._ref_amp, times)
        comparison = axil.compare_with_neuron(ignore="play")
        self.assertFalse(comparison)
        trace, spike = comparison.differences
        self.assertEqual((trace.name, round(trace.time, 6)), ("v", 10.025))
        self.assertGreater(trace.neuron, trace.axil)
        self.assertEqual((spike.is_spike, spike.axil), (True, None))
        self.assertIn("first differ at 10.025 ms", str(comparison))


if __name__ == "__main__":
    unittest.main()
