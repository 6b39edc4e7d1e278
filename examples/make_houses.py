"""Writes the made-up house tables beside this file: `python examples/make_houses.py`."""

import csv
from pathlib import Path

import numpy as np

PREMIUMS = {"Ames": 30_000, "Boone": 0, "Huxley": 18_000, "Nevada": -8_000}


def houses(count: int, first_id: int, seed: int) -> list[dict[str, object]]:
    """Areas are in square metres. The larger the house, the more its price scatters."""
    random = np.random.default_rng(seed)
    rows = []
    for number in range(first_id, first_id + count):
        area = round(45 + 235 * random.beta(1.6, 2.6))
        bedrooms = int(np.clip(round(area / 45 + random.normal(0, 0.7)), 1, 6))
        age = int(random.integers(0, 80))
        town = str(random.choice(list(PREMIUMS), p=[0.4, 0.3, 0.15, 0.15]))
        worth = 50_000 + 1_500 * area + 4_000 * bedrooms - 450 * age + PREMIUMS[town]
        price = int(round(worth + random.normal(0, 200 * area), -2))
        rows.append(
            {
                "id": f"H{number:04}",
                "area": area,
                "bedrooms": bedrooms,
                "age": age,
                "town": town,
                "price": price,
            }
        )
    return rows


def write(name: str, rows: list[dict[str, object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    training = houses(600, first_id=1, seed=1)
    for row in training[17::75]:
        row["age"] = None
    write("houses.csv", training)
    write("sold_houses.csv", houses(300, first_id=601, seed=2))
    unsold = houses(5, first_id=901, seed=3)
    for row in unsold:
        del row["price"]
    write("new_houses.csv", unsold)
