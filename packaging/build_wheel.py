"""Builds the driver and the command into the wheel."""

import json
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig


def layout(system: str, built: Path) -> dict[str, dict[str, str]]:
    """Where each file goes. `wgcl exec` looks for the driver beside itself and in `../lib/wgcl`."""

    def put(folder: str, *names: str) -> dict[str, str]:
        return {str(built / name): folder + name for name in names}

    if system == "win32":
        return {"shared_scripts": put("", "wgcl.exe", "wgcl_icd.dll")}
    driver = "libwgcl_icd.dylib" if system == "darwin" else "libwgcl_icd.so"
    places = {"shared_scripts": put("", "wgcl"), "shared_data": put("lib/wgcl/", driver)}
    if system == "linux":
        # Only there does pyopencl bring a loader, which reads this folder.
        (built / "wgcl.icd").write_text(f"$ORIGIN/{driver}\n")
        places["force_include"] = put("pyopencl/.libs/", driver, "wgcl.icd")
    return places


def platform_tag(system: str) -> str:
    # Python's own tag on macOS may promise both architectures.
    if system == "darwin":
        return f"macosx_11_0_{platform.machine()}"
    return sysconfig.get_platform().replace("-", "_").replace(".", "_")


class CargoBuild(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # The same as the Makefile's BUILD_DRIVER, so that they share one build.
        subprocess.check_call(["cargo", "build", "--release", "--locked", "--lib", "--bin", "wgcl"], cwd=self.root)
        metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=self.root)
        built = Path(json.loads(metadata)["target_directory"]) / "release"
        build_data.update(layout(sys.platform, built), pure_python=False, tag=f"py3-none-{platform_tag(sys.platform)}")
