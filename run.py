"""Set up .venv beside this file, if need be, and run something in it. Needs only Python 3.11.

python3 run.py demo      or any other tcfs command
python3 run.py test      further words go to pytest
python3 run.py lint
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CHECKS = {
    "test": [["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
}


def call(program: str, *words: str, cwd: Path | None = None) -> None:
    if status := subprocess.call([SCRIPTS / program, *words], cwd=cwd):
        sys.exit(status)


def install(extra: str) -> None:
    """Once for each extra, and again when the dependencies change."""
    wanted, receipt = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed-{extra}"
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not any(SCRIPTS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    options = "--quiet", "--disable-pip-version-check"
    call("python", "-m", "pip", "install", *options, "--editable", f".[{extra}]", cwd=ROOT)
    receipt.write_bytes(wanted)


def main(task: str = "--help", *words: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("tcfs needs Python 3.11 or later.")
    install(task if task in CHECKS else "web")
    if task not in CHECKS:
        call("tcfs", task, *words)
    for command in CHECKS.get(task, ()):
        call(*command, *words, cwd=ROOT)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
