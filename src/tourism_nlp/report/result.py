"""`Report`: the findings, and the two files that they can be saved as."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tourism_nlp.errors import InputError
from tourism_nlp.report.data import ReportData
from tourism_nlp.report.html import render_page
from tourism_nlp.report.workbook import build_sheets
from tourism_nlp.tables import check_output, write_workbook
from tourism_nlp.utils.atomic import atomic_write_all


@dataclass(frozen=True, eq=False, repr=False)
class Report(ReportData):
    """What `build_report` found. `print` it for the answer in words."""

    input_paths: list[Path]
    """The files that were read, which `save` refuses to overwrite."""

    def __repr__(self) -> str:
        reviews, places = self.tables["overall"]["reviews"][0], self.tables["places"].height
        return f"<Report reviews={reviews}, places={places}, language={self.language!r}>"

    def __str__(self) -> str:
        return "\n".join(self.answer)

    @property
    def language(self) -> str:
        """`"zh"`, `"es"` or `"en"`."""
        return self.messages.language

    def to_html(self) -> str:
        """Return the page, which needs no other file and no network."""
        return render_page(self)

    def save(self, path: str | os.PathLike[str], *other_paths: str | os.PathLike[str]) -> None:
        """Write the page to each `.html` path and the tables to each `.xlsx` path.

        Either every file is replaced or none is.
        """
        paths = [path, *other_paths]
        formats = [is_workbook_path(output_path) for output_path in paths]
        for output_path in paths:
            check_output(output_path, self.input_paths)
        with ThreadPoolExecutor(1) as executor, atomic_write_all(paths) as temp_paths:
            # Only this thread writes files, so that a failure leaves none behind.
            pages = {}
            for temp_path, is_workbook in zip(temp_paths, formats, strict=True):
                if is_workbook:
                    write_workbook(build_sheets(self), temp_path)
                else:
                    pages[temp_path] = executor.submit(self.to_html)
            for temp_path, page in pages.items():
                temp_path.write_text(page.result(), encoding="utf-8", newline="\n")


def is_workbook_path(path: str | os.PathLike[str]) -> bool:
    """Return whether `path` names a workbook or a page. Any other suffix raises `InputError`."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".html", ".htm", ".xlsx"):
        raise InputError(f"The name {path} must end in .html or .xlsx.")
    return suffix == ".xlsx"
