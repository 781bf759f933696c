"""A random network made from NumPy arrays, run with and without its inhibition. Draws both runs."""

import numpy as np

import axil

random = np.random.default_rng(1)
sizes = {"excitatory": 160, "inhibitory": 40}

model = axil.Model(tstop=400, sample=0.1)
cell = model.cell("stick")
cell.section("soma", length=15, diameter=15)
cell.section("dend", parent="soma(1)", length=200, diameter=1)
cell.paint("soma", insert={"hh": {}})
cell.paint("dend", insert={"pas": {"g": 0.0002, "e": -65}})
cell.place("excite", at="dend(0.5)", mechanism="ExpSyn", set={"tau": 2})
cell.place("inhibit", at="soma(0.5)", mechanism="ExpSyn", set={"tau": 8, "e": -75})
cell.place("spike", at="soma(0.5)", threshold=-10)
for name, count in sizes.items():
    model.population(name, cell="stick", count=count)

# Each cell has a train of its own, of 100 Hz.
for name, count in sizes.items():
    model.population(f"{name}_input", spikes=[random.uniform(0, 400, 40) for _ in range(count)])
    model.projection(f"{name}_input", name, target="excite", rule="one_to_one", weight=0.001, delay=1)


def connect(source: str, to: str, target: str, weight: float) -> int:
    """Connects a tenth of all pairs, with delays from 1 to 4 ms."""
    sources, cells = np.nonzero(random.random((sizes[source], sizes[to])) < 0.1)
    edges = {"source": sources, "cell": cells, "delay": random.uniform(1, 4, len(cells))}
    return model.projection(source, to, target=target, edges=edges, weight=weight)


for name in sizes:
    connect("excitatory", name, "excite", 0.0003)
inhibition = [connect("inhibitory", name, "inhibit", 0.004) for name in sizes]
model.record("voltage", population="excitatory", at="soma(0.5)")
model.record("inhibition", population="excitatory", of="inhibit", variable="g")

simulation = axil.Simulation(model)
before = simulation.run(200)
for projection in inhibition:
    simulation.set("weight", 0, projection=projection)
after = simulation.run(400)
print(f"{len(before.spikes)} spikes with inhibition, and {len(after.spikes)} without")

# Weights outlast a reset, so this whole run has no inhibition.
simulation.reset()
simulation.run(200).plot().savefig("network_without_inhibition.png")
before.plot().savefig("network.png")
