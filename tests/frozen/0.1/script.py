"""A script as a user wrote it for release 0.1. It writes into the working directory."""

from pathlib import Path

import numpy as np

import axil

HERE = Path(__file__).parent

# Balls with a time constant of 1 ms, which 0.1 nA holds 7.96 mV above rest.
model = axil.Model(10, mechanisms=[HERE / "model/mod"], globals={"Mirror": {"gain": 2}}, dt=0.025, v_init=-70, sample=1)
ball = model.cell("ball", segments={"max_length": 30})
ball.section("soma", length=20, diameter=20, segments=1)
ball.paint("soma", insert={"pas": {"g": 0.001, "e": -70}}, cm=1, Ra=100)
ball.place("step", at="soma(0.5)", mechanism="IClamp", set={"dur": 100, "amp": 0.1})
ball.place("syn", at="soma(0.5)", mechanism="ExpSyn", set={"tau": 1})
ball.place("spike", at="soma(0.5)", threshold=-40)
model.population("balls", cell=ball, count=3, positions=np.array([[0, 0, 0], [50, 0, 0], [100, 0, 0]]))
model.population("given", spikes={"time": [2.0], "cell": [0]}, count=1)
model.population("own", external=True)
model.projection("given", "balls", target="syn", edges={"source": [0], "cell": [1]}, weight=[0.1], delay=1)
model.projection("own", "balls", target="syn", rule="all", weight=0, delay=1)
model.drive("balls", target="syn", weight=0, regular={"interval": 4})
model.junction("balls", "balls", at="soma(0.5)", rule={"shift": 1}, conductance=0)
model.record("v", population="balls", cell=0, at="soma(0.5)", variable="v")
model.monitor("somas", at="soma(0.5)", sample=5, start=0, stop=10)


def charged_mV(steps, amp=0.1):
    return -70 + amp / (0.001 * np.pi * 4) * (1 - 1.025**-steps)


assert model.inspect()["compartments"] == 3 and model.cells["ball"].name == "ball"
assert model.export(projection=0)[["source", "cell", "weight", "delay"]].tolist() == [(0, 1, 0.1, 1)]
assert model.export(spikes="given")["time"].tolist() == [2] and len(model.export(drive=0, until=5)) == 6
assert len(model.export(junction=0)) == len(model.export(segments="balls")) == len(model.export(positions="balls")) == 3
model.save("model.json", replace_source=False)
assert axil.Model.load("model.json").inspect() == axil.Model.from_dict(model.to_dict(), model.tables).inspect()

with axil.Simulation(model, threads=1, backend="multicore", group_size=2) as simulation:
    simulation.set_generator(lambda start, stop: ([6.0], [0]) if start <= 6 < stop else None, population="own")
    simulation.set("weight", 0.1, projection=1, connection=2)
    simulation.inject([8], 0.1, population="balls", cell=0, of="syn", site=0)
    first = simulation.run(5, progress=False)
    simulation.checkpoint("state")
    second = simulation.run(progress=lambda time, until: None)
    assert first.spikes["cell"].tolist() == [1] and second.spikes["cell"].tolist() == [2, 0]
    assert np.allclose(first.traces["v"], charged_mV(40 * first.time), rtol=0, atol=1e-9)
    assert first.monitors["somas"].values.shape == (2, 3) and first.monitors["somas"].unit == "mV"
    assert first.report["steps"] == 200 and first.report["status"] == "completed"
    simulation.resume("state")
    assert simulation.time == 5 and simulation.get("v", cell=0, at="soma(0.5)") == first.traces["v"][-1]
    simulation.reset()
    assert simulation.get("pas.g", on="soma").tolist() == [0.001] * 3

for kind in "csv", "npy":
    first.save(kind, format=kind)
    assert np.array_equal(axil.Result.load(kind).traces["v"], first.traces["v"])

del model.populations["own"], model.projections[1]
assert axil.converge(model, threads=1, progress=False).refinements["step"].traces["largest"] < 0.1
model.ensemble(vary={"ball.step.amp": [0.1, 0.2]}, trials=[0, 1])
assert np.isclose(axil.Simulation(model).run().of_copy(1).traces["v"][-1], charged_mV(400, 0.2), rtol=0, atol=1e-9)
axil.Simulation(model).resume(axil.Simulation(model, unvaried=True))

# A field along a cable depolarises the end that it points to, and the other as much the other way.
cable = axil.Model(1)
cable.cell("rod").section("dend", points=[[0, 0, 0, 1], [100, 0, 0, 1]])
cable.population("rods", cell="rod")
cable.stimulus("rods", field=[10, 0, 0], play=1)
simulation = axil.Simulation(cable)
simulation.run()
assert np.allclose(simulation.get(on="dend") + 65, [-0.4, -0.2, 0, 0.2, 0.4], rtol=0, atol=1e-6)

model.run["dt"] = -1
try:
    model.inspect()
except axil.InputError as error:
    assert isinstance(error, axil.Error) and isinstance(error, ValueError) and "run.dt" in str(error)
else:
    raise AssertionError("a negative step was accepted")
