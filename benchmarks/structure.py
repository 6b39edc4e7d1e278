"""Coverage at level 0.9 on simulated groups, time series, segments, drift and outside models.

python -m benchmarks.structure [--seeds 50] [--methods auto ols ...]
"""

import argparse

import numpy as np
from scipy import signal, special

from app.stats.scores import covered
from benchmarks.harness import print_table
from benchmarks.local import local_service

METHODS = ["auto", "gbm", "quantile", "bootstrap", "ols"]
WIDTH_PER_DEVIATION = 2 * special.ndtri(0.95)


def groups(service, rng, method):
    """200 groups of 12 rows. The group effect is three times the noise; a and b name the group."""

    def draw(count, size):
        group = np.repeat(np.arange(count), size)
        a, b, effect = rng.normal(size=(3, count))[:, group]
        x, noise = rng.normal(size=(2, len(group)))
        return {"shop": group, "a": a, "b": b, "x": x, "y": a + 2 * x + 3 * effect + noise}

    rows, new = draw(200, 12), draw(2000, 1)
    found = {}
    for name, options in {"with": {"group": "shop"}, "without": {"exclude": ["shop"]}}.items():
        service.train(rows, method=method, **options)
        found[f"New groups, {name} `group`"] = service.evaluate(new)["coverage"]
    return found


def days(service, rng, method):
    """A trend, a weekly pattern and AR(1) noise: 600 days to train, and the next 150."""
    report = service.evaluate(_train_on_days(service, rng, method, carry=0.7))
    return {
        "Next 150 days, with `time`": report["coverage"],
        "Their width ÷ the ideal": report["mean_width"] / (2 * WIDTH_PER_DEVIATION),
    }


def slow_days(service, rng, method):
    """The same days, with noise that takes weeks to fade."""
    later = _train_on_days(service, rng, method, carry=0.95)
    answer = service.predict(later)
    return {
        "Next 150 days, slow noise": covered(later["y"], answer["pi_lower"], answer["pi_upper"]),
        "Their true means": covered(later["truth"], answer["ci_lower"], answer["ci_upper"]),
    }


def _train_on_days(service, rng, method, carry):
    """Returns the days that follow."""
    day = np.arange(750)
    noise = signal.lfilter([np.sqrt(1 - carry**2)], [1, -carry], rng.normal(size=850))[100:]
    truth = 50 + 0.05 * day + np.array([0, 1, 1, 2, 4, 8, 6])[day % 7]
    y = truth + 2 * noise
    dates = (np.datetime64("2021-01-04") + day).astype(str)
    service.train({"date": dates[:600], "y": y[:600]}, method=method, time="date")
    return {"date": dates[600:], "y": y[600:], "truth": truth[600:]}


def segments(service, rng, method):
    """A tenth of 2,000 rows have five times the noise."""

    def draw(count):
        x, loud = rng.uniform(0, 10, count), rng.random(count) < 0.1
        y = 3 * x + rng.normal(size=count) * np.where(loud, 5, 1)
        return {"x": x, "region": np.where(loud, "noisy", "quiet"), "y": y}

    service.train(draw(2000), method=method, by="region")
    slices = service.evaluate(draw(10_000), by="region")["slices"]
    return {f"The {part['value']} segment, with `by`": part["coverage"] for part in slices}


def drift(service, rng, method):
    """After training on 1,000 rows, the mean shifts and the noise doubles."""
    service.train(_line(rng, 1000), method=method)
    later = _line(rng, 4000, shift=2, noise=2)
    noticed = service.evaluate(later)["verdict"] == "too_narrow"
    service.recalibrate(_line(rng, 1000, shift=2, noise=2))
    return {
        "Drift called `too_narrow`": float(noticed),
        "After recalibrating on 1,000 rows": service.evaluate(later)["coverage"],
    }


def false_alarms(service, rng, method):
    """Verdicts on a correct model, with 50 to 1,000 fresh rows."""
    service.train(_line(rng, 1000), method=method)
    verdicts = [service.evaluate(_line(rng, count))["verdict"] for count in (50, 200, 1000) * 3]
    return {"False alarms on a correct model": np.mean(np.array(verdicts) != "consistent")}


def external(service, rng):
    """The user's predictions are 5 too high."""

    def draw(count):
        rows = _line(rng, count)
        return {"guess": 3 * rows["x"] + 5, "y": rows["y"]}

    service.train(draw(1000), method="external", prediction="guess")
    new = draw(4000)
    return {
        "Coverage": service.evaluate(new)["coverage"],
        "Bias left in the mean": np.mean(service.predict(new)["mean"] - new["guess"] + 5),
    }


def _line(rng, count, shift=0, noise=1):
    x = rng.uniform(0, 10, count)
    return {"x": x, "y": 3 * x + shift + noise * rng.normal(size=count)}


def average(simulation, service, seeds, *arguments):
    runs = [simulation(service, np.random.default_rng(seed), *arguments) for seed in range(seeds)]
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--methods", nargs="+", default=METHODS)
    arguments = parser.parse_args()

    def rows(service):
        for simulation in groups, days, slow_days, segments, drift, false_alarms:
            found = [average(simulation, service, arguments.seeds, m) for m in arguments.methods]
            yield from ([name, *(f"{each[name]:.3f}" for each in found)] for name in found[0])

    with local_service() as service:
        print_table(["Case", *(f"`{method}`" for method in arguments.methods)], rows(service))
        found = average(external, service, arguments.seeds)
        print_table(["`external`", "Result"], ([name, f"{v:.3f}"] for name, v in found.items()))


if __name__ == "__main__":
    main()
