"""The registry on any back end. tests/cluster runs these again on PostgreSQL and S3."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from app.errors import Conflict, Invalid, NotFound, Unavailable
from app.registry import files, model_file, open_registry
from app.registry.schema import REVISION, metadata
from tests.registry.support import draft, eventually, opened, publish, refusal, stored


@pytest.fixture
def settings(new_settings):
    return new_settings()


@pytest.fixture
def registry(settings):
    with opened(settings) as registry:
        yield registry


def test_references_name_the_newest_a_number_or_an_alias(registry):
    first = publish(registry, "m", 0.5)
    publish(registry, "m", 0.6)
    registry.set_alias("m", "live", 1)
    levels = [registry.load(name).model.level for name in ("m", "m@1", "m@2", "m@live")]
    assert levels == [0.6, 0.5, 0.6, 0.5]
    assert registry.card("m@live") == first | {"aliases": ["live"]}


def test_models_outlive_the_process(settings):
    with opened(settings) as registry:
        card = publish(registry, "m", 0.5)
    with opened(settings) as registry:
        assert (registry.card("m"), registry.load("m").model.level) == (card, 0.5)


@pytest.mark.parametrize(
    ("reference", "code"),
    [
        ("other", "model_not_found"),
        ("m\0", "model_not_found"),
        ("m@2", "version_not_found"),
        ("m@" + "9" * 30, "version_not_found"),
        ("m@live", "alias_not_found"),
        ("m@", "alias_not_found"),
    ],
)
def test_what_is_missing_is_named(registry, reference, code):
    publish(registry, "m")
    assert refusal(NotFound, registry.load, reference) == code
    assert refusal(NotFound, registry.card, reference) == code


def test_version_numbers_are_never_used_again(registry):
    publish(registry, "m"), publish(registry, "m")
    registry.delete("m@2")
    assert registry.load("m").version == 1
    assert publish(registry, "m")["version"] == 3
    registry.delete("m", all=True)
    assert (registry.models()["models"], stored(registry, "versions")) == ([], [])
    assert refusal(NotFound, registry.load, "m") == "model_not_found"
    assert publish(registry, "m")["version"] == 4


def test_a_delete_must_be_explicit_and_spares_what_an_alias_names(registry):
    publish(registry, "m")
    registry.set_alias("m", "live", 1)
    assert refusal(Invalid, registry.delete, "m") == "ambiguous_delete"
    assert refusal(Invalid, registry.delete, "m@1", all=True) == "ambiguous_delete"
    assert refusal(Conflict, registry.delete, "m@1") == "version_in_use"
    assert refusal(Conflict, registry.delete, "m", all=True) == "version_in_use"
    registry.delete_alias("m", "live")
    registry.delete("m@1")
    assert refusal(NotFound, registry.versions, "m") == "model_not_found"


def test_an_alias_needs_a_proper_name_and_a_version(registry):
    publish(registry, "m")
    assert refusal(Invalid, registry.set_alias, "m", "1", 1) == "invalid_alias"
    assert refusal(NotFound, registry.set_alias, "m", "live", 2) == "version_not_found"
    assert refusal(NotFound, registry.delete_alias, "m", "live") == "alias_not_found"


def test_pages_cover_everything_once_in_byte_order(registry):
    for name in ("ab", "a_c", "a-z", "b", "b", "b"):
        publish(registry, name)
    first = registry.models(2)
    second = registry.models(2, first["next"])
    listed = [(entry["model"], entry["version"]) for entry in first["models"] + second["models"]]
    assert (listed, second["next"]) == ([("a-z", 1), ("a_c", 1), ("ab", 1), ("b", 3)], None)
    assert registry.models(9, "ab\0")["models"] == second["models"][1:]
    assert registry.versions("b", 2)["next"] == 2
    assert [entry["version"] for entry in registry.versions("b", 2, 2)["versions"]] == [3]
    assert registry.versions("b", 2, 10**30) == {"versions": [], "next": None}


def test_another_process_sees_each_change(settings, registry):
    def sees(reference, version):
        if settings.database_url:
            return eventually(lambda: other.load(reference).version == version)
        return other.load(reference).version == version

    with opened(settings) as other:
        for version in (1, 2):
            publish(registry, "m")
            assert other.load(f"m@{version}").version == version
            registry.set_alias("m", "live", version)
            assert sees("m@live", version)
        registry.set_alias("m", "live", 1)
        assert sees("m@live", 1)
        registry.delete("m@2")
        assert sees("m", 1)


def test_processes_that_start_and_publish_together_get_distinct_versions(settings):
    def start_and_publish(_):
        with opened(settings) as registry:
            return [publish(registry, "m")["version"] for _ in range(5)]

    draft()
    with ThreadPoolExecutor(4) as threads:
        batches = list(threads.map(start_and_publish, range(4)))
    assert sorted(number for batch in batches for number in batch) == list(range(1, 21))


@pytest.mark.parametrize("damage", ["half", "one bit", "gone"])
def test_a_damaged_file_is_never_loaded_and_harms_no_other_model(registry, damage):
    publish(registry, "bad")
    [key] = stored(registry, "versions")
    publish(registry, "good")
    content = registry.store.get(key)
    registry.store.delete(key)
    if damage == "half":
        registry.store.put(key, content[: len(content) // 2])
    elif damage == "one bit":
        registry.store.put(key, content[:-1] + bytes([content[-1] ^ 1]))
    assert refusal(Unavailable, registry.load, "bad") == "model_damaged"
    assert registry.load("good").version == 1
    registry.store.put(key, content)
    assert registry.load("bad").version == 1


def test_the_cache_keeps_the_models_in_use_within_its_bound(settings):
    with opened(settings, cache_mb=0.2) as registry:
        for number in range(12):
            publish(registry, f"m{number}")
            assert registry.loaded(f"m{number}") is None
            registry.load(f"m{number}"), registry.load("m0")
            assert registry.cache_stats()["bytes"] <= 0.2 * 2**20
        ready = [bool(registry.loaded(name)) for name in ("m0", "m1", "m11")]
        assert (ready, registry.cache_stats()["misses"]) == ([True, False, True], 12)


def test_only_this_catalogs_old_orphans_are_swept(registry, monkeypatch):
    publish(registry, "m")
    registry.store.put("versions/another-catalog.joblib", b"")
    kept = stored(registry, "versions")
    for kind in ("versions", "uploads"):
        registry.store.put(registry.files.new_key(kind), b"")
    registry.files.sweep()
    assert len(stored(registry, "versions") + stored(registry, "uploads")) == 4
    monkeypatch.setattr(files, "GRACE_SECONDS", -60)
    registry.files.sweep()
    assert stored(registry, "versions") + stored(registry, "uploads") == kept


def test_a_large_file_comes_back_whole(registry, rng, tmp_path):
    content, path = rng.bytes(12 * 2**20), tmp_path / "large"
    path.write_bytes(content)
    registry.store.put("uploads/large", path)
    assert registry.store.get("uploads/large") == content


def test_a_refused_version_leaves_no_file(registry):
    with pytest.raises(KeyError):
        registry.publish("m", {}, draft().state)
    with pytest.raises(TypeError, match="plain data"):
        registry.publish("m", draft().card, {"fit": [range(3)]})
    assert stored(registry, "versions") == []


def test_the_migrations_give_the_schema(registry):
    with registry.database.reading() as connection:
        context = MigrationContext.configure(connection)
        assert (context.get_current_revision(), compare_metadata(context, metadata)) == (
            REVISION,
            [],
        )


def test_newer_formats_are_refused(settings, registry, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(model_file, "FORMAT", model_file.FORMAT + 1)
        publish(registry, "m")
    assert refusal(Unavailable, registry.load, "m") == "newer_format"
    with registry.database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert refusal(Conflict, open_registry, settings) == "newer_format"
