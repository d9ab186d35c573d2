"""Writing the review file, in a place where it costs the researcher no decision."""

import logging
import re
from math import inf
from pathlib import Path

import pandas as pd

from ...core.errors import ClozelabError
from ...core.files import StrPath
from ...core.tables import Table, read_table, write_table
from ...core.wording import counted, listing
from ..editable import first_free
from .decisions import Decisions
from .review import COLUMNS, NO_ANSWER, guard_numbers, undecided, unguard_numbers, with_checks

log = logging.getLogger(__name__)


def write_review(review: pd.DataFrame, path: StrPath, corrections: Table | None = None) -> Path:
    """Write to `path` or, if that would lose anything, beside it. Returns the path used."""
    path, decided = Path(path), _decided(review)

    def replaceable(file: Path) -> bool:
        table = _as_written(file)
        return table is not None and _decided(table) <= decided

    target = first_free(path, replaceable)
    write_table(guard_numbers(with_checks(review)), target, for_excel=True)
    if target != path:
        log.warning(
            "%s holds your work and is untouched. The new list is %s%s",
            *(path, target.name),
            f", with your {counted(len(decided), 'decision')} at its end: edit and pass only that"
            " file next time."
            if decided
            else ".",
        )
    passed_at = inf
    if corrections is not None and not isinstance(corrections, pd.DataFrame):
        passed_at = Path(corrections).stat().st_mtime
    _warn_of_unused(review, _rounds(path) - {target}, passed_at)
    return target


def holds_edits(path: Path) -> bool:
    """True of any file but a list of open rows, provably as `write_review` left it."""
    return path.exists() and ((table := _as_written(path)) is None or bool(_decided(table)))


def _as_written(path: Path) -> pd.DataFrame | None:
    """The table, if it is ours and nobody has changed it."""
    try:
        table = unguard_numbers(read_table(path, required=COLUMNS, what="review"))
    except (ClozelabError, OSError):
        return None
    changed = (
        list(table.columns) != COLUMNS
        or any(table["correction"])
        or table["check"].tolist() != with_checks(table)["check"].tolist()
    )
    return None if changed else table


def _decided(review: pd.DataFrame) -> set[tuple[str, str, str]]:
    rows = review.drop(undecided(review).index)
    return set(zip(rows["item"], rows["answer"], rows["proposal"], strict=True))


def _warn_of_unused(review: pd.DataFrame, files: set[Path], passed_at: float) -> None:
    """Passing the wrong round's file, or none, leaves decisions out."""
    words = {(item, answer): word for item, answer, word in _decided(review)}
    prompts = dict(zip(review["item"], review["prompt"], strict=True))
    for file in sorted(files, key=lambda file: (-file.stat().st_mtime, file)):
        try:
            found = {(each.item, each.answer): each for each in Decisions(file, prompts)}
        except (ClozelabError, OSError):
            continue
        is_later = file.stat().st_mtime > passed_at  # An older file's word has been overruled.
        unused = {
            key: each
            for key, each in found.items()
            if key not in words or (is_later and words[key] != (each.word or NO_ANSWER))
        }
        words |= {key: each.word or NO_ANSWER for key, each in unused.items()}
        if rows := [str(each.row) for each in unused.values()]:
            log.warning(
                "%s holds %s that this run did not use (row %s). If that is a mistake, pass that"
                " file as --corrections, or copy the rows into the one that you pass.",
                *(file, counted(len(rows), "decision"), listing(rows)),
            )


def _rounds(path: Path) -> set[Path]:
    """review.csv, review-2.csv and so on, also as saved in another format."""
    name = re.compile(rf"{re.escape(path.stem)}(-\d+)?\.(csv|tsv|xlsx|ods|parquet)")
    return {file for file in path.parent.iterdir() if name.fullmatch(file.name) and file.is_file()}
