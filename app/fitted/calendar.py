"""The weekly, daily and yearly cycles of a date, as inputs."""

import numpy as np

from app.stats.arrays import Floats

DAY = 86_400.0
YEAR = 365.2425 * DAY
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_WAVES = {"day": (DAY, 3), "year": (YEAR, 2)}  # period and harmonics


def find_cycles(seconds: Floats) -> list[str]:
    """The cycles that these dates go round often and finely enough to learn."""
    dates = np.unique(seconds[~np.isnan(seconds)])
    days = (dates[-1] - dates[0]) / DAY

    def phases(period: float, steps: int) -> int:
        return len(np.unique(dates % period // (period / steps)))

    daily = len(dates) > 1 and np.median(np.diff(dates)) < 5 * DAY
    found = {
        "week": daily and days >= 20 and len(np.unique(weekday(dates))) > 1,
        "day": days >= 2 and phases(DAY, 24) >= 4,
        "year": days >= 700 and phases(YEAR, 12) >= 4,
    }
    return [cycle for cycle, present in found.items() if present]


def cycle_inputs(name: str, cycles: list[str]) -> list[tuple[str, list[str]]]:
    """The name and labels of each input that `cycle_values` gives."""
    inputs: list[tuple[str, list[str]]] = []
    for cycle in cycles:
        if cycle == "week":
            inputs.append((f"{name}:weekday", WEEKDAYS))
        else:
            harmonics = range(1, _WAVES[cycle][1] + 1)
            inputs += [(f"{name}:{cycle}_{f}{k}", []) for k in harmonics for f in ("sin", "cos")]
    return inputs


def cycle_values(seconds: Floats, cycles: list[str]) -> list[Floats]:
    # All gaps become one date: the input that holds the seconds still shows them as gaps.
    seconds = np.where(np.isnan(seconds), 0.0, seconds)
    values = []
    for cycle in cycles:
        if cycle == "week":
            values.append(weekday(seconds))
        else:
            period, harmonics = _WAVES[cycle]
            angle = seconds % period * (2 * np.pi / period)
            waves = [f(k * angle) for k in range(1, harmonics + 1) for f in (np.sin, np.cos)]
            # Rounding makes a wave that is flat at these dates exactly constant.
            values += [np.round(wave, 9) for wave in waves]
    return values


def weekday(seconds: Floats) -> Floats:
    return (seconds // DAY + 3) % 7  # 1970 began on a Thursday
