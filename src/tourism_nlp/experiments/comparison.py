"""`Comparison`: the result of `compare` and `ablate`, with its tables and figures."""

import os

from tourism_nlp.experiments.output.files import RUNS_FILE, replace_results
from tourism_nlp.experiments.output.plots import plot_comparison
from tourism_nlp.experiments.output.table import Table, format_tables, write_columns
from tourism_nlp.experiments.output.table_definitions import build_comparison_tables
from tourism_nlp.experiments.results import RunResults


class Comparison(RunResults):
    """The scores of every model, with significance tests. `str` gives the tables."""

    def __repr__(self) -> str:
        return format_tables(self.tables())

    def tables(self) -> list[Table]:
        """Return, for each task, F1 by class, overall scores and the significance tests."""
        return list(build_comparison_tables(self))

    def save(self, directory: str | os.PathLike[str], figures: str | None = "png") -> None:
        """Write the tables, `runs.csv`, and figures in the format `figures` unless it is `None`.

        An earlier comparison in `directory` is replaced as a whole.
        """
        with replace_results(directory, RUNS_FILE) as temp_directory:
            for table in self.tables():
                table.save(temp_directory)
            write_columns(temp_directory / RUNS_FILE, self.to_frame())
            if figures is not None:
                plot_comparison(self, temp_directory, figures)
