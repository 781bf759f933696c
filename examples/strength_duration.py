"""The least current from a nearby electrode that fires an axon, by the pulse's width. Draws strength_duration.png."""

import numpy as np
from matplotlib import pyplot

import axil

WIDTHS_MS = np.array([0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4])

model = axil.Model(tstop=10, dt=0.0125)
axon = model.cell("axon")
axon.section("axon", points=[[-1000, 0, 0, 2], [1000, 0, 0, 2]], segments=81)
axon.paint("all", Ra=100, insert={"hh": {}})
axon.place("spike", at="axon(0.9)", threshold=0)
model.population("fibres", cell=axon)


def threshold_ua(width_ms: float, sign: int) -> float:
    """Each run tries 16 currents, and the next looks between the last that failed and the first that fired."""
    model.stimuli.clear()
    model.stimulus("fibres", electrode=[0, 100, 0], play={"pulses": {"amplitude": sign, "width": width_ms}})
    model.run["tstop"] = width_ms + 8
    low_ua, high_ua = 2.0, 100 + 60 / width_ms
    for _ in range(2):
        currents_ua = np.geomspace(low_ua, high_ua, 16)
        model.ensemble(vary={"stimuli[0].scale": currents_ua})
        first = axil.Simulation(model).run().spikes["copy"].min()
        low_ua, high_ua = currents_ua[first - 1], currents_ua[first]
    return high_ua


figure, ax = pyplot.subplots(figsize=(5, 3.2), layout="constrained")
for name, sign in ("cathodic", -1), ("anodic", 1):
    thresholds_ua = [threshold_ua(width_ms, sign) for width_ms in WIDTHS_MS]
    print(f"The longest {name} pulse needs {thresholds_ua[-1]:.1f} µA")
    ax.loglog(WIDTHS_MS, thresholds_ua, "o-", label=name)
ax.set(xlabel="width of the pulse (ms)", ylabel="threshold (µA)")
ax.legend()
figure.savefig("strength_duration.png")
