"""The `tourism-nlp` command. Only the requested subcommand is imported."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

import tourism_nlp
from tourism_nlp import registry
from tourism_nlp.cli.options import print_stderr
from tourism_nlp.errors import PACKAGE, TourismNLPError

__all__ = ["main"]

_HELP_FLAGS = ["-h", "--help"]
_TERMINATION_SIGNALS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]


class _StrictCommand(TyperCommand):
    """Refuses a repeated single-value option, of which the parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, parameters = self.make_parser(ctx).parse_args(list(args))
        for parameter in parameters:
            if parameters.count(parameter) > 1 and not parameter.multiple:
                ctx.fail(f"{'/'.join(parameter.opts)} may be given only once.")
        return super().parse_args(ctx, args)


class _LazyGroup(TyperGroup):
    """Lists the registry's commands from their records, and imports only the one that runs."""

    def list_commands(self, ctx: Any) -> list[str]:
        records = registry.components("command")
        core_first = sorted(records, key=lambda r: not r.target.startswith("tourism_nlp."))
        return list(dict.fromkeys(record.name for record in core_first))

    def get_command(self, ctx: Any, cmd_name: str) -> TyperCommand:
        summaries = {record.name: record.summary for record in registry.components("command")}
        return TyperCommand(cmd_name, short_help=summaries.get(cmd_name))

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str, Any, list[str]]:
        name, *arguments = args
        record = registry.get_component("command", name)
        if set(_HELP_FLAGS).isdisjoint(arguments):
            record.check_needs()
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(name, cls=_StrictCommand)(record.resolve())
        return name, typer.main.get_command(app), arguments


_app = typer.Typer(
    cls=_LazyGroup,
    help=tourism_nlp.__doc__,
    epilog=f"For a command's options: {PACKAGE} COMMAND --help",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": _HELP_FLAGS},
)


@_app.callback(invoke_without_command=True)
def _handle_global_options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(PACKAGE, tourism_nlp.__version__)
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user error is one line on stderr and a non-zero `SystemExit`."""
    if hasattr(sys.stdout, "reconfigure"):
        # A Windows pipe is in a legacy encoding, which cannot hold Chinese.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with _exit_on_termination():
            # Typer expands `*.csv` on Windows only if `arguments` is None.
            exit_code = typer.main.get_command(_app).main(arguments, PACKAGE, standalone_mode=False)
            sys.stdout.flush()
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", PACKAGE)
        _exit_with_error(f"{error.format_message()} See: {command} --help", error.exit_code)
    except BrokenPipeError:
        _discard_stdout()
        sys.exit(1)
    except TourismNLPError as error:
        _exit_with_error(str(error))
    except OSError as error:
        _exit_with_error(": ".join(str(p) for p in (error.filename, error.strerror or error) if p))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    if isinstance(exit_code, int) and exit_code:
        sys.exit(exit_code)


@contextmanager
def _exit_on_termination() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into `SystemExit`, so that temporary files are removed."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    # An ignored signal, as under nohup, stays ignored.
    previous_handlers = {
        number: signal.signal(number, lambda received, _: sys.exit(128 + received))
        for number in _TERMINATION_SIGNALS
        if is_main_thread and signal.getsignal(number) == signal.SIG_DFL
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


def _discard_stdout() -> None:
    """Python flushes stdout again at exit, which would repeat the error as a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _exit_with_error(message: str, exit_code: int = 1) -> NoReturn:
    print_stderr(f"Error: {' '.join(message.splitlines())}")
    try:
        sys.stdout.flush()
    except OSError:
        _discard_stdout()
    sys.exit(exit_code)
