"""A tox plugin that carries the pytest plugin into each environment, whatever its `pass_env`."""

from __future__ import annotations

import os

from tox.plugin import impl
from tox.session.state import State
from tox.tox_env.api import ToxEnv

states: list[State] = []


@impl
def tox_add_core_config(state: State) -> None:
    states.append(state)


@impl
def tox_before_run_commands(tox_env: ToxEnv) -> None:
    if "HTH_EVENTS" not in os.environ:
        return
    variables = tox_env.environment_variables
    variables.update({name: os.environ[name] for name in ("HTH_EVENTS", "HTH_ATTEMPT")})
    for name, ours, separator in [
        ("PYTHONPATH", os.path.dirname(__file__), os.pathsep),
        ("PYTEST_PLUGINS", "hth_pytest", ","),
    ]:
        variables[name] = separator.join(filter(None, [variables.get(name), ours]))
    variables["HTH_CASE_SUFFIX"] = f" ({tox_env.name})" if len(list(states[-1].envs.iter())) > 1 else ""
