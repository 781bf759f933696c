"""A soma and a dendrite under a step of current. Draws ball_and_stick.png."""

import axil

model = axil.Model(tstop=100)
cell = model.cell("stick")
cell.section("soma", length=20, diameter=20)
cell.section("dend", parent="soma(1)", length=600, diameter=1)
cell.paint("soma", insert={"hh": {}})
cell.paint("dend", insert={"pas": {"g": 0.0002, "e": -65}})
cell.place("step", at="soma(0.5)", mechanism="IClamp", set={"delay": 10, "dur": 75, "amp": 0.25})
cell.place("spike", at="soma(0.5)", threshold=-10)
model.population("cells", cell="stick")
model.record("soma", at="soma(0.5)")
model.record("dendrite", at="dend(1)")
axil.Simulation(model).run().plot().savefig("ball_and_stick.png")
