from benchmarks.local import local_service
from tests.calls import line


def test_deleted_versions_leave_the_cache(rng):
    with local_service() as service:
        for version in range(1, 6):
            service.train(line(rng, 30), method="ols")
            if version > 2:
                service.registry.delete(f"m@{version - 2}")
            service.predict({"x": [1]})
        assert service.registry.cache_stats()["models"] == 2
