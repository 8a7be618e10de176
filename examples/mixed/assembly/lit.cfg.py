import shlex
import sys
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore[import-untyped]

# lit defines both before it runs this file.
config: Any = globals()["config"]
params: dict[str, str] = globals()["lit_config"].params

config.name = "assembly"
config.test_format = lit.formats.ShTest()
config.suffixes = [".test"]
config.test_exec_root = params["output"]
generator = Path(__file__).parents[1] / "kernelgen.py"
config.substitutions.append(("%kernelgen", shlex.join([sys.executable, str(generator)])))
config.substitutions.append(("FileCheck", shlex.quote(params["filecheck"])))
