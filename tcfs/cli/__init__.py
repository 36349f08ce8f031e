"""The command line: a thin mirror of the API. No logic lives here."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and not "".join(sys.argv[1:]).isascii():
        # Under an ASCII locale, Chinese arguments would arrive as no letters at all.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Registered first, so it runs last. Taking the interpreter apart costs a tenth of a query.
    status = 1
    atexit.register(lambda: os._exit(status))
    # These must come before NumPy is imported. tcfs uses its own threads and makes few cycles.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        from tcfs.cli.application import run

        status, _ = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:  # the reader has had enough, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    sys.exit(status)
