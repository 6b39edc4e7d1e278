"""A registry of 1,000 models behind a real server: listing, loading, and the cache's bound.

python -m benchmarks.registry
"""

import re
import statistics
import tempfile
from functools import partial
from pathlib import Path

import httpx

from app.schemas.options import TrainOptions
from app.service.train import train
from app.settings import MB, Settings
from app.tables import read_table
from benchmarks.harness import hardware, median_seconds, print_table, seconds_of
from benchmarks.memory import resident_mb
from tests.registry.stored_format import HOUSES
from tests.registry.support import opened
from tests.servers import serving

MODELS = 1000
CACHE_MB = 32
ROW = {"area": 120, "bedrooms": 3, "age": 20, "town": "Boone"}


def fill(folder):
    options = TrainOptions(model="any", target="price", method="gbm")
    draft = train(read_table(HOUSES, "csv", options), options)
    with opened(Settings(models_dir=folder)) as registry:
        for number in range(MODELS):
            registry.publish(f"m{number}", *draft)
    return sum(path.stat().st_size for path in folder.glob("versions/*")) / MB


def measure(client, pid):
    def predict(number):
        client.post("/predict", json={"model": f"m{number}", "rows": [ROW]}).raise_for_status()

    def page(limit):
        assert len(client.get("/models", params={"limit": limit}).json()["models"]) == limit

    predict(0)
    idle = resident_mb(pid)
    loads = [seconds_of(partial(predict, number)) for number in range(1, MODELS)]
    cached = re.search(r'giveortake_model_cache\{\w+="bytes"\} (.+)', client.get("/metrics").text)
    yield "Cache after using every model, MB", float(cached[1]) / MB
    yield "Growth of the serving process, MB", (resident_mb(pid) - idle) * 1e6 / MB
    yield "A prediction that loads its model, ms", 1000 * statistics.median(loads)
    yield "A prediction from the cache, ms", 1000 * median_seconds(partial(predict, 0))
    for limit in (100, MODELS):
        yield f"Listing {limit:,} models, ms", 1000 * median_seconds(partial(page, limit))


def main():
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        on_disk = fill(Path(folder))
        with (
            serving(folder, cache_mb=CACHE_MB) as server,
            httpx.Client(base_url=server.url) as client,
        ):
            header = (
                f"{MODELS:,} gbm models ({on_disk:.0f} MB), a cache of {CACHE_MB} MB",
                "Measured",
            )
            print_table(header, measure(client, server.process.pid))


if __name__ == "__main__":
    main()
