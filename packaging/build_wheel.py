"""Builds the driver and the command into the wheel, where pyopencl's own loader finds the driver."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig

DRIVER = "libwgcl_icd.so"


class CargoBuild(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform != "linux":
            raise RuntimeError("the wheel is for Linux; docs/install.md says how to register the driver elsewhere")
        subprocess.check_call(["cargo", "build", "--release", "--locked", "-pwgcl-icd", "-pwgcl-cli"], cwd=self.root)
        metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=self.root)
        built = Path(json.loads(metadata)["target_directory"]) / "release"
        registration = built / "wheel.icd"
        registration.write_text(f"$ORIGIN/{DRIVER}\n")
        build_data["force_include"] = {
            str(built / DRIVER): f"pyopencl/.libs/{DRIVER}",
            str(registration): "pyopencl/.libs/wgcl.icd",
        }
        build_data["shared_scripts"] = {str(built / "wgcl"): "wgcl"}
        # `wgcl exec` looks here.
        build_data["shared_data"] = {str(built / DRIVER): f"lib/wgcl/{DRIVER}"}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
