"""Opts out of the telemetry of the libraries that this package loads."""

import os

_OPT_OUT_VARIABLES = {
    "ORT_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def disable_telemetry() -> None:
    """Set each library's opt-out variable, unless the user has set it.

    ONNX Runtime reads its variable once, at import, and worker processes inherit the environment.
    """
    for name, value in _OPT_OUT_VARIABLES.items():
        os.environ.setdefault(name, value)
