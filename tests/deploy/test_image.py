"""The Dockerfile, built and run by buildah in a chroot: no engine and no image registry needed."""

import json
import os
import shutil
from pathlib import Path

import psutil
import pytest

from tests.deploy.journey import HOUSES, KEY, PROJECT, admin, open_page, predict, run, train
from tests.servers import free_port, running

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap needs root")

USER = 10001
LOCAL_AUTHORITIES = "usr/local/share/ca-certificates"


class Image:
    def __init__(self, folder):
        self.folder = folder
        self.buildah = ["buildah", f"--root={folder}/storage", f"--runroot={folder}/state"]

    def build(self):
        self._make_base()
        flags = ["--isolation=chroot", "--format=docker", "--pull-never", "--tag=giveortake"]
        run(*self.buildah, "build", *flags, "--build-arg=BASE=localhost/base", PROJECT)
        self.config = json.loads(run(*self.buildah, "inspect", "giveortake"))["Docker"]["config"]

    def _make_base(self):
        """A minimal Debian that trusts the same certificate authorities as this machine."""
        root = self.folder / "debian"
        run("debootstrap", "--variant=minbase", "bookworm", root)
        shutil.copytree(Path("/", LOCAL_AUTHORITIES), root / LOCAL_AUTHORITIES)
        container = self.container("scratch")
        run(*self.buildah, "add", container, root, "/")
        run(*self.buildah, "commit", "--rm", container, "base")

    def container(self, image="giveortake"):
        name = run(*self.buildah, "from", "--pull-never", image).strip()
        # buildah would lay the image's own volumes over the folders that a test mounts.
        run(*self.buildah, "config", "--volume=-", name)
        return name

    def runner(self, container, *flags):
        return [*self.buildah, "run", "--isolation=chroot", *flags, container, "--"]

    def root_of(self, container):
        return Path(run(*self.buildah, "mount", container).strip())

    def remove(self):
        run(*self.buildah, "rm", "--all")
        run(*self.buildah, "rmi", "--all", "--force")
        shutil.rmtree(self.folder / "debian", ignore_errors=True)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    image = Image(tmp_path_factory.mktemp("image"))
    try:
        image.build()
        yield image
    finally:
        image.remove()


def volume(folder):
    folder.mkdir()
    os.chown(folder, USER, USER)
    return folder


def started(image, container, models, scratch):
    """As an engine starts it, but on loopback, because a chroot shares this machine's network."""
    port = free_port()
    flags = [f"-v={models}:/models", f"-v={scratch}:/tmp", f"--env=GIVEORTAKE_ADMIN_KEYS={KEY}"]
    arguments = [word.replace("0.0.0.0", "127.0.0.1") for word in image.config["Cmd"]]
    command = [*image.runner(container, *flags), *image.config["Entrypoint"], *arguments]
    return running([*command, f"--port={port}"], f"http://127.0.0.1:{port}")


def kernels(cache):
    return {file.relative_to(cache) for file in cache.rglob("*.nbc")}


def test_it_trains_as_a_plain_user_and_keeps_its_models_across_a_restart(image, tmp_path):
    models, scratch = volume(tmp_path / "models"), volume(tmp_path / "tmp")
    first = image.container()
    with started(image, first, models, scratch) as server, admin(server.url) as client:
        train(client, "houses")
        before = predict(client, "houses")
        open_page(client, "")
        picture = client.post(
            "evaluate?model=houses",
            files={"file": HOUSES.read_bytes()},
            headers={"Accept": "image/png"},
        )
        assert picture.content.startswith(b"\x89PNG")
        processes = psutil.Process(server.process.pid).children(recursive=True)
        assert {each.uids().effective for each in processes if "python" in each.exe()} == {USER}

    root = image.root_of(first)
    assert set(image.config["Volumes"]) == {"/models", "/tmp"}
    assert run("find", root, "-uid", str(USER)).split() == [f"{root}/models"], "wrote to the root"
    assert kernels(scratch / "cache") == kernels(root / "opt/giveortake/cache") != set()

    second, scratch = image.container(), volume(tmp_path / "new")
    with started(image, second, models, scratch) as server, admin(server.url) as client:
        assert predict(client, "houses") == before


def test_the_health_check_tells_a_ready_service_from_none(image, tmp_path):
    volumes = volume(tmp_path / "models"), volume(tmp_path / "tmp")
    with started(image, image.container(), *volumes) as server:
        port = server.url.rpartition(":")[2]
        words = [word.replace("8000", port) for word in image.config["Healthcheck"]["Test"]]
        check = [*image.runner(image.container()), *words[1:]]
        run(*check)
    with pytest.raises(AssertionError, match="ConnectionRefusedError"):
        run(*check)
