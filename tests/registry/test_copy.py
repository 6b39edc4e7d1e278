"""Copying from a folder and back. tests/cluster runs these with PostgreSQL and S3 in between."""

import pytest

from app.errors import Conflict, NotFound, Unavailable
from app.registry.copy import copy_registry
from app.settings import Settings
from tests.registry.support import opened, publish, refusal, stored


@pytest.fixture
def source(tmp_path):
    settings = Settings(models_dir=tmp_path / "source")
    with opened(settings) as registry:
        for name, level in [("a", 0.5), ("a", 0.6), ("a", 0.7), ("b", 0.8), ("gone", 0.9)]:
            publish(registry, name, level)
        registry.set_alias("a", "live", 1)
        registry.delete("a@3")
        registry.delete("gone", all=True)
    return settings


def copy(source, destination):
    copy_registry(source, destination, lambda share: None)


def contents(settings):
    with opened(settings) as registry:
        names = ["a", "a@1", "a@2", "a@live", "b"]
        found = [(registry.card(name), registry.load(name).model.level) for name in names]
        return found, registry.models(), len(stored(registry, "versions"))


def test_there_and_back_keeps_cards_aliases_and_used_numbers(source, new_settings, tmp_path):
    there, back = new_settings(), Settings(models_dir=tmp_path / "back")
    copy(source, there)
    copy(there, back)
    assert contents(source) == contents(there) == contents(back)
    with opened(back) as registry:
        assert [publish(registry, name)["version"] for name in ("a", "gone")] == [4, 2]


def test_an_interrupted_copy_can_be_run_again(source, new_settings):
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    there = new_settings()
    with pytest.raises(KeyboardInterrupt):
        copy_registry(source, there, interrupt)
    copy(source, there)
    copy(source, there)
    assert contents(there) == contents(source)


def test_a_clash_of_versions_stops_the_copy_before_it_writes(source, new_settings):
    there = new_settings()
    with opened(there) as registry:
        publish(registry, "b", 0.1)
        assert refusal(Conflict, copy, source, there) == "copy_conflict"
        assert [entry["level"] for entry in registry.models()["models"]] == [0.1]


def test_damage_is_not_copied(source, new_settings):
    next(source.models_dir.glob("versions/*")).write_bytes(b"")
    assert refusal(Unavailable, copy, source, new_settings()) == "model_damaged"


def test_a_folder_without_models_is_not_a_source(new_settings, tmp_path):
    assert refusal(NotFound, copy, Settings(models_dir=tmp_path), new_settings()) == "no_registry"
    assert list(tmp_path.iterdir()) == []
