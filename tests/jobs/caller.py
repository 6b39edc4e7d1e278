"""A client of a real server, for the tests that kill or cut off its parts."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.jobs.scripted import COMMAND
from tests.registry.support import OPTIONS, eventually, table
from tests.servers import serving


class Caller(httpx.Client):
    def __init__(self, server):
        # A new connection for each request, so that they spread over the server's workers.
        headers = {"Connection": "close"}
        super().__init__(
            base_url=server.url, headers=headers, timeout=120, trust_env=False, verify=False
        )
        self.server = server

    def train(self, model, seed=0, key=None, content=None, **options):
        headers = {"Content-Type": "text/csv"} | ({"Idempotency-Key": key} if key else {})
        params = OPTIONS | options | {"model": model}
        return self.post("/train", params=params, headers=headers, content=content or table(seed))

    def submit(self, model, **options):
        return self.train(model, wait=False, **options).raise_for_status().json()["job"]

    def job(self, job):
        return self.get(f"/jobs/{job}").json()

    def ended(self, job):
        eventually(lambda: self.job(job)["status"] not in ("queued", "running"))
        return self.job(job)

    def predict(self, model):
        return self.post("/predict", json={"model": model, "rows": [{"x": 10}]})

    def numbers(self, model):
        return self.predict(model).raise_for_status().json()["predictions"]

    def promote(self, model, version):
        return self.put(f"/models/{model}/aliases/live", json={"version": version})

    def versions(self, model):
        page = self.get(f"/models/{model}/versions", params={"limit": 1000}).json()
        return [entry["version"] for entry in page.get("versions", [])]


@contextmanager
def calling(models_dir, **settings):
    """A server whose fits take the orders of `scripted`."""
    with (
        serving(models_dir, **{"command": [*COMMAND, "serve"]} | settings) as server,
        Caller(server) as caller,
    ):
        yield caller


def check_twenty_at_once(callers):
    def train(seed):
        return callers[seed % len(callers)].train("crowd", seed).json()["version"]

    with ThreadPoolExecutor(20) as threads:
        versions = list(threads.map(train, range(20)))
    assert sorted(versions) == list(range(1, 21))
    for caller in callers:
        assert caller.versions("crowd") == list(range(1, 21))
        assert len({str(caller.numbers(f"crowd@{version}")) for version in versions}) == 20


def problem_of(reply):
    return reply.status_code, reply.json().get("code")
