"""A progress bar on standard error, shown only in a terminal or a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    description: str, total: float | None, completed: int = 0
) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar. In a pipe or a log nothing is drawn."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    is_interactive = console.is_terminal or console.is_jupyter
    with Progress(
        console=console, transient=True, disable=not is_interactive, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=total, completed=completed)
        yield lambda amount: bar.advance(task, amount)
