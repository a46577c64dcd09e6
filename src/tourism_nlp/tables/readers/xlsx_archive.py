"""What fastexcel does not report about an XLSX file: its size, merged cells and error values."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from tourism_nlp.errors import InputError

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_CELLS = 50_000_000
_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
# fastexcel reads #N/A as empty, and refuses a sheet for #NAME? or #SPILL!.
_ERROR_VALUE = re.compile(rb"<v>#(?!N/A)[A-Z_/0]+[!?]?</v>")


class MergedRange(NamedTuple):
    """Rows that are merged in one column. Indices are from 0, and `last_row` is inclusive."""

    column: int
    first_row: int
    last_row: int


def read_workbook(path: Path, name: str) -> tuple[bytes, dict[str, list[MergedRange]]]:
    """Return the bytes to give to fastexcel, and each sheet's merged ranges."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes(), {}
    merged_ranges, patched_parts = {}, {}
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes, which is the limit "
                "for a workbook. Save it as CSV."
            )
        for sheet, part in _list_sheet_parts(archive):
            xml = archive.read(part)
            if _count_spanned_cells(xml) > MAX_CELLS:
                raise InputError(
                    f"Sheet {sheet!r} of {name} spans over {MAX_CELLS:,} cells, which is the "
                    "limit. Delete stray cells far from the table, or save it as CSV."
                )
            merged_ranges[sheet] = [
                MergedRange(_parse_column_letters(letters) - 1, int(first) - 1, int(last) - 1)
                for letters, first, last in _MERGED_RANGE.findall(xml)
            ]
            if _ERROR_VALUE.search(xml):
                patched_parts[part] = _ERROR_VALUE.sub(b"<v>#N/A</v>", xml)
        if not patched_parts:
            return path.read_bytes(), merged_ranges
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for part in archive.namelist():
                copy.writestr(part, patched_parts.get(part) or archive.read(part))
    return buffer.getvalue(), merged_ranges


def _list_sheet_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Yield each sheet's name and the archive member that holds it. An ODS file has none."""
    members = set(archive.namelist())
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= members:
        return
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        relation_id = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        part = posixpath.join("xl", targets.get(relation_id, "")).lstrip("/")
        if part in members:
            yield sheet.get("name", ""), part


def _count_spanned_cells(xml: bytes) -> int:
    """fastexcel allocates the whole rectangle, so one distant cell can exhaust the memory."""
    declared = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096])
    count = _parse_column_letters(declared[1]) * int(declared[2]) if declared else 0
    if count <= MAX_CELLS:
        return count
    # Formatting alone also extends the declared size, and costs nothing to read.
    columns, last_row = set(), b"0"
    for match in re.finditer(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[^/]', xml):
        columns.add(match[1])
        last_row = match[2]
    return max(map(_parse_column_letters, columns), default=0) * int(last_row)


def _parse_column_letters(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
