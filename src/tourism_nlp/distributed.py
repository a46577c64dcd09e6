"""Scoring a Ray Data dataset on many workers. Needs the `ray` extra."""

from typing import Any

from tourism_nlp.errors import InputError, check_integer, require_modules
from tourism_nlp.routing import SAMPLE_ROWS, ModelSelection, Router
from tourism_nlp.utils.parallel import get_thread_environment

__all__ = ["analyze"]


def analyze(
    dataset: Any,
    model: ModelSelection | Router = None,
    text_column: str = "text",
    *,
    workers: int | None = None,
    threads: int = 1,
    gpus: float = 0,
    batch_size: int = 4096,
) -> Any:
    """Return `dataset` with the columns of `Router.analyze` added, and its rows in order.

    Like any Ray step it is lazy, except that routing reads the first 1,000 rows to find the main
    language, unless `model` is a `Router` that already has one.

    Args:
        dataset: A `ray.data.Dataset`.
        model: A `Router`, or its `model` argument. Models are read here and sent to each worker
            once, so workers need no shared disk.
        text_column: The column of reviews.
        workers: How many. By default Ray adds workers while there are free cores and rows.
        threads: Cores that each worker reserves, and the most threads that it uses.
        gpus: GPUs that each worker reserves, such as 1 or 0.5. With 0 it uses the CPU.
        batch_size: Rows per call.
    """
    require_modules("Running under Ray", "ray", "pyarrow", extra="ray")
    import ray.data

    check_integer(1, threads=threads, batch_size=batch_size)
    check_integer(1, workers=workers, optional=True)
    router = model if isinstance(model, Router) else Router(model, "cpu")
    router.load_models()
    added_columns = router.analyze([]).columns  # An untrained model fails here, not in a worker.
    dataset.context.execution_options.preserve_order = True
    # Only where Ray knows them already: finding out would run the earlier steps.
    if columns := dataset.columns(fetch_if_missing=False):
        _check_columns(columns, text_column, added_columns)
    if router.model is None and router.main_language is None:
        sample = dataset.take(SAMPLE_ROWS)
        _check_columns(list(sample[0]) if sample else [text_column], text_column, added_columns)
        router.settle([row[text_column] for row in sample])
    return dataset.map_batches(
        Scorer,
        fn_constructor_args=(ray.put(router), text_column, threads, "cuda" if gpus else "cpu"),
        batch_format="pyarrow",
        batch_size=batch_size,
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=threads,
        num_gpus=gpus,
        runtime_env={"env_vars": get_thread_environment(threads)},
    )


class Scorer:
    """One worker: it takes its copy of the models once, and then scores Arrow tables."""

    def __init__(self, router: Any, text_column: str, threads: int, device: str) -> None:
        import ray

        self.router = ray.get(router) if isinstance(router, ray.ObjectRef) else router
        self.text_column = text_column
        # The copies came with the settings of the machine that sent them.
        for model in self.router.load_models():
            model.classifier.set_runtime_options(threads=threads, device=device)

    def __call__(self, table: Any) -> Any:
        """Return `table` with the router's columns after its own."""
        import polars as pl

        _check_columns(table.column_names, self.text_column, [])
        scores = self.router.analyze(table[self.text_column].to_pylist())
        _check_columns(table.column_names, self.text_column, scores.columns)
        # Ray's own operations do not all take Arrow's newest string type.
        added = scores.to_arrow(compat_level=pl.CompatLevel.oldest())
        for name in added.column_names:
            table = table.append_column(name, added[name])
        return table


def _check_columns(columns: list[str], text_column: str, added: list[str]) -> None:
    if text_column not in columns:
        raise InputError(
            f"The dataset has no column {text_column!r}. Its columns: {', '.join(columns)}."
        )
    if conflicts := [name for name in added if name in columns]:
        raise InputError(f"The dataset already has a column {conflicts[0]!r}. Rename or drop it.")
