"""Print the lowest version that pyproject.toml allows of each dependency, as pip's pins."""

import re
import tomllib
from itertools import chain
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = (each for name, each in project["optional-dependencies"].items() if name != "lint")
for requirement in chain(project["dependencies"], *extras):
    # pyxform, which only checks an export, would force a later openpyxl.
    if not requirement.startswith((project["name"], "pyxform")):
        floor = re.match(r"([^<>=!~]+)[>=]=([\w.]+)", requirement)
        if floor is None:
            raise SystemExit(f"pyproject.toml: give {requirement} a lowest version, with >=.")
        print(f"{floor[1]}=={floor[2]}")
