"""A replica on PostgreSQL and S3 beside an embedded server. Needs what the cluster tests need.

python -m benchmarks.cluster
"""

import json
import statistics
import tempfile
from functools import partial

from benchmarks.harness import hardware, median_seconds, print_table, seconds_of, wrk
from benchmarks.registry import ROW
from tests.cluster.services import cluster
from tests.jobs.caller import Caller
from tests.registry.stored_format import HOUSES
from tests.registry.support import eventually
from tests.servers import serving

ROUNDS = 5
BODY = json.dumps({"model": "houses@live", "rows": [ROW]}).encode()


def train(caller):
    options = {"model": "houses", "target": "price", "method": "ols"}
    caller.post("/train", data=options, files={"file": HOUSES.read_bytes()}).raise_for_status()


def alias_delay(writer, reader, version):
    def served():
        reply = reader.post("/predict", json=json.loads(BODY))
        return reply.json().get("version") == version

    writer.promote("houses", version).raise_for_status()
    return seconds_of(lambda: eventually(served))


def compare(embedded, replica, other):
    both = embedded, replica
    for caller in both:
        train(caller), train(caller), caller.promote("houses", 1)
    # In turns, so that a drift in the machine's speed falls on both.
    rounds = [
        [wrk(f"{caller.server.url}/predict", BODY, seconds=2).rate for caller in both]
        for _ in range(ROUNDS)
    ]
    yield "One-row `ols` predictions a second", *map(statistics.median, zip(*rounds, strict=True))
    times = [1000 * median_seconds(partial(train, caller)) for caller in both]
    yield "Training `ols` on 600 rows, ms", *times
    delays = [alias_delay(replica, other, 1 + turn % 2) for turn in range(20)]
    yield "An alias change reaches another replica, worst of 20, ms", "", 1000 * max(delays)


def main():
    print(hardware())
    with cluster() as servers, tempfile.TemporaryDirectory() as folder:
        shared = servers.new_urls()
        del shared["broker_url"]
        with (
            serving(folder) as embedded,
            serving(folder, **shared) as replica,
            serving(folder, **shared) as other,
        ):
            callers = map(Caller, (embedded, replica, other))
            print_table(("", "Embedded", "PostgreSQL and S3"), compare(*callers))


if __name__ == "__main__":
    main()
