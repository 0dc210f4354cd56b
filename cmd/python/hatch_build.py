"""Puts the scorebook command in the wheel, and takes the wheel's version and platform from it.

The command is built from this checkout, unless SCOREBOOK_BINARY names one that is already built, for any platform.
"""

import atexit
import json
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

# A build without cgo needs no C library, so on Linux it serves both families. Go 1.26 needs macOS 12.
PLATFORMS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


def go(*arguments: str) -> str:
    """Runs Go at the top of the checkout."""
    if shutil.which("go") is None:
        raise RuntimeError("building Scorebook's wheel needs Go on PATH; installing a wheel that is already built does not")
    checkout = Path(__file__).resolve().parents[2]
    return subprocess.run(["go", *arguments], cwd=checkout, check=True, stdout=subprocess.PIPE, text=True).stdout


def binary() -> Path:
    """Returns the command. Hatchling loads this file anew for each hook, so the environment remembers a build."""
    if not os.environ.get("SCOREBOOK_BINARY"):
        folder = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, folder)
        built = os.path.join(folder, "scorebook")
        go("build", "-buildvcs=auto", "-ldflags=-s -w", "-o", built, "./cmd/scorebook")
        os.environ["SCOREBOOK_BINARY"] = built
    return Path(os.environ["SCOREBOOK_BINARY"]).resolve(strict=True)


def build_info() -> Any:
    """Returns what Go recorded in the command, which is also what its --version prints."""
    return json.loads(go("version", "-m", "-json", str(binary())))


def python_version(version: str) -> str:
    """Spells the version of a Go module as Python's packaging does."""
    if version == "(devel)":
        return "0.0.0.dev0"
    version = version.removeprefix("v")
    # A commit with no tag has a version that ends in its time and its hash.
    return re.sub(r"(?:-0\.|\.0\.|-)(\d{14})-([0-9a-f]{12})(\+dirty)?$", untagged, version)


def untagged(match: re.Match[str]) -> str:
    time, commit, dirty = match.groups()
    return f".dev{time}+g{commit}" + (".dirty" if dirty else "")


class Version(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["version"] = python_version(build_info()["Main"]["Version"])


class Command(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        settings = {setting["Key"]: setting.get("Value") for setting in build_info()["Settings"]}
        target = settings["GOOS"], settings["GOARCH"]
        if settings["CGO_ENABLED"] == "0" and target in PLATFORMS:
            platform = PLATFORMS[target]
        else:
            platform = re.sub(r"[-.]", "_", sysconfig.get_platform())  # It was built here, and may link this system's libraries.
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
        build_data["shared_scripts"] = {str(binary()): "scorebook.exe" if settings["GOOS"] == "windows" else "scorebook"}
