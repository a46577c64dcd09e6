"""Hardware, library versions and memory use. Nothing here imports torch."""

import os
import platform
import re
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from tourism_nlp.utils.parallel import get_thread_count

_INSTRUCTION_SETS = re.compile(r"\b(?:avx2|avx512f|avx(?:512)?_(?:vnni|bf16)|amx_\w+|i8mm)\b")


def _read_proc_field(file: str, key_pattern: str) -> str:
    """Return a field of `/proc/<file>`, for values that psutil lacks; empty outside Linux."""
    path = Path("/proc", file)
    text = path.read_text("utf-8", "replace") if path.exists() else ""
    match = re.search(rf"^(?:{key_pattern})\s*:\s*(.*)$", text, re.MULTILINE)
    return match[1] if match else ""


def get_hardware() -> dict[str, Any]:
    """Describe the processor, memory and operating system, without host or user names."""
    import psutil

    cpu_name = _read_proc_field("cpuinfo", "model name")
    return {
        "cpu": cpu_name or platform.processor() or platform.machine(),
        "instructions": _INSTRUCTION_SETS.findall(_read_proc_field("cpuinfo", "flags|Features")),
        "cores": os.cpu_count(),
        "usable_cores": get_thread_count(),
        "ram_bytes": psutil.virtual_memory().total,
        "system": f"{platform.system()} {platform.machine()}",
        "load_average": psutil.getloadavg()[0],
    }


def get_versions() -> dict[str, str]:
    """Return the versions of Python, every plugin distribution and its installed requirements."""
    names = set()
    for entry in metadata.entry_points(group="tourism_nlp"):
        if entry.dist:
            requirements = (re.split(r"[^\w.-]", line)[0] for line in entry.dist.requires or ())
            names |= {entry.dist.name, *requirements}
    versions = {"python": platform.python_version()}
    for name in sorted(names):
        if distribution := next(iter(metadata.distributions(name=name)), None):
            versions[name] = distribution.version
    return versions


def get_peak_ram() -> int:
    """Return this process's peak resident set size in bytes."""
    # On Linux, getrusage would include the parent's memory from before the exec.
    if kilobytes := _read_proc_field("self/status", "VmHWM"):
        return 1024 * int(kilobytes.split()[0])
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # In bytes on macOS.


def get_disk_size(path: Path) -> int:
    """Return the size in bytes of a file, or of all files under a directory."""
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def get_cuda(device: str) -> Any:
    """Return `torch.cuda` if `device` is a GPU that this process has initialized, else `None`."""
    torch = sys.modules.get("torch") if device.startswith("cuda") else None
    return torch.cuda if torch and torch.cuda.is_initialized() else None
