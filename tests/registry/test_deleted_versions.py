from benchmarks.local import local_service
from tests.calls import line


def test_deleted_versions_leave_the_cache_at_once(rng):
    with local_service() as service:
        registry = service.registry
        for _ in range(3):
            service.train(line(rng, 30), method="ols")
            service.predict({"x": [1]})
        registry.delete("m@2")
        assert [bool(registry.loaded(f"m@{version}")) for version in (1, 3)] == [True, True]
        assert registry.cache_stats()["models"] == 2
        registry.delete("m", all=True)
        assert [registry.cache_stats()[measure] for measure in ("models", "bytes")] == [0, 0]
