"""Installing into an empty environment outside the checkout, and working there."""

import sys
import zipfile

import pytest

from tests.deploy.journey import (
    HOUSES,
    KEY,
    NEW_HOUSES,
    PROJECT,
    admin,
    open_page,
    predict,
    run,
    train,
)
from tests.servers import serving


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", f"--wheel-dir={folder}", PROJECT)
    (file,) = folder.glob("giveortake-*.whl")
    return file


def install(source, folder):
    """The installed program, with no extras."""
    run(sys.executable, "-m", "venv", folder / "env")
    pins = f"--constraint={PROJECT}/constraints.txt"
    run(folder / "env/bin/pip", "install", "--no-compile", pins, source, cwd=folder)
    return folder / "env/bin/giveortake"


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    listed = run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", "app", cwd=PROJECT
    )
    assert packed == set(listed.splitlines())


def test_from_a_wheel_the_service_trains_and_predicts(wheel, tmp_path):
    command = [install(wheel, tmp_path), "serve"]
    with (
        serving(tmp_path / "models", command=command, cwd=tmp_path, admin_keys=KEY) as server,
        admin(server.url) as client,
    ):
        assert train(client, "houses").json()["method"] == "auto"
        predict(client, "houses")
        open_page(client, "")
        open_page(client, "docs")


def test_from_a_git_url_the_command_line_trains_and_predicts(tmp_path):
    program = install(f"git+{PROJECT.as_uri()}", tmp_path)

    def train_and_predict():
        run(program, "train", HOUSES, "--model=houses", "--target=price", cwd=tmp_path)
        return run(program, "predict", NEW_HOUSES, "--model=houses", cwd=tmp_path)

    with_new_kernels, with_cached_kernels = train_and_predict(), train_and_predict()
    assert with_new_kernels == with_cached_kernels
    header, *rows = with_new_kernels.splitlines()
    assert "mean,ci_lower,ci_upper,pi_lower,pi_upper" in header
    assert len(rows) == len(NEW_HOUSES.read_text().splitlines()) - 1
