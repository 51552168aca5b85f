"""A run's record, in one SQLite file."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any, Literal, Self, TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter

from morpho.evolution.loop import Checkpoint
from morpho.evolution.problem import Problem
from morpho.evolution.records import Child, Details, Totals
from morpho.runs.migrations import upgraded_settings
from morpho.support.errors import MorphoError
from morpho.support.files import write_whole

FORMAT_VERSION = 3
_APPLICATION_ID = int.from_bytes(b"mrph")

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE run (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE children (
    serial INTEGER PRIMARY KEY,
    generation INTEGER NOT NULL,
    lineage INTEGER NOT NULL,
    parent INTEGER,
    mutation TEXT NOT NULL,
    fitness REAL,
    fate TEXT NOT NULL,
    steps INTEGER NOT NULL,
    first_start INTEGER NOT NULL,
    episodes INTEGER NOT NULL,
    genome TEXT
);
CREATE INDEX kept ON children (lineage, generation) WHERE genome IS NOT NULL;
"""
# Only a run with several objectives or its own descriptors has this table. Each column is a JSON list.
_DETAILS_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS details (serial INTEGER PRIMARY KEY, objectives TEXT, descriptors TEXT)"
)
# Only a run with an encoding of the user's has this one. It holds the design of each robot that was kept.
_PHENOTYPES_SCHEMA = "CREATE TABLE IF NOT EXISTS phenotypes (serial INTEGER PRIMARY KEY, json TEXT)"

Item = TypeVar("Item")
Scores = dict[int, tuple[float | None, Details]]  # by serial


@dataclass(frozen=True)
class Move:
    """A point from which a run went on under other libraries, or where its genomes scored differently."""

    serial: int  # of the first child after it
    generation: int  # of that child
    versions: dict[str, str]  # of the libraries from then on
    fitnesses: dict[int, float | None]  # what each living genome scored then, by its serial
    details: dict[int, Details] = field(default_factory=dict)  # the rest of those scores, if they have more

    def scores(self) -> Scores:
        """Return the fitness and details that each living genome got at the move."""
        return {
            serial: (fitness, self.details.get(serial, Details()))
            for serial, fitness in self.fitnesses.items()
        }


_TOTALS = TypeAdapter(Totals)
_MOVES = TypeAdapter(list[Move])
_NAMES = TypeAdapter(list[str])
EVERY_SERIAL = range(2**63 - 1)
# The index is in order of lineage, so a query that used it would read all of it for any range of serials.
_KEPT_WITHIN = (
    "FROM children NOT INDEXED WHERE genome IS NOT NULL AND generation <= ? AND serial >= ? AND serial < ?"
)


@dataclass(frozen=True)
class Store:
    """Each call opens the file for itself, so a store can be read while another process writes it."""

    path: Path

    @classmethod
    def create(
        cls, path: Path, settings: Mapping[str, Any], versions: Mapping[str, str], founder: Any = None
    ) -> Self:
        """Write a new store. `founder` is the genome to start from, as plain data."""
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(_SCHEMA)
            with database:
                _put(database, settings=settings, versions=versions, founder=founder, totals=asdict(Totals()))
            write_whole(path, database.serialize())
        return cls(path)

    def get(self, name: Literal["settings", "versions", "founder", "algorithm"]) -> Any:
        """Return one entry of the `run` table."""
        with self._open() as database:
            [(text,)] = database.execute("SELECT json FROM run WHERE name = ?", (name,))
            if name == "algorithm":  # which is of no use without every row that it was made from
                _checked_totals(database, "count(*)")
            entry = json.loads(text)
            return dict(entry) if name in ("settings", "versions") else entry

    def totals(self) -> Totals:
        """Return the totals at the last checkpoint."""
        with self._open() as database:
            # Counting the rows would read the whole file.
            return _checked_totals(database, "ifnull(max(serial), -1) + 1")

    def settings(self) -> dict[str, Any]:
        """Return the stored settings, in the present format."""
        return upgraded_settings(self.get("settings"), self.get("founder"))

    def details(self, serials: Sequence[int] | None = None) -> dict[int, Details]:
        """Return the objectives and descriptors that some children, or all, had at their birth."""
        with self.blamed_for_bad_data():
            rows = self._json_rows("details", serials)
            return {
                serial: Details(*(tuple(map(float, each)) for each in row)) for serial, row in rows.items()
            }

    def phenotypes(self, serials: Sequence[int] | None = None) -> dict[int, Any]:
        """Return what the problem stored beside the genomes of some kept children, or of all."""
        return {serial: row[0] for serial, row in self._json_rows("phenotypes", serials).items()}

    def latest_details(self) -> dict[int, Details]:
        """Return every child's details. Those that lived through a move have the ones that they got then."""
        details = self.details()
        for move in self.moves():
            details |= {serial: more for serial, (_, more) in move.scores().items()}
        return details

    def replace_settings(self, settings: Mapping[str, Any]) -> None:
        """Store new settings, as when a run is extended."""
        with self._open() as database:
            _put(database, settings=settings)

    def moves(self) -> list[Move]:
        """Return the run's moves, the earliest first."""
        return self._optional_list("moves", _MOVES)

    def add_move(
        self, move: Move, totals: Totals, algorithm_state: Any, new_settings: Mapping[str, Any] | None
    ) -> None:
        """Record a move in one transaction with everything that changes along with it."""
        moves = [asdict(each) for each in (*self.moves(), move)]
        with self._open() as database:
            _put(database, moves=moves, totals=asdict(totals), algorithm=algorithm_state)
            if new_settings:
                _put(database, settings=new_settings)

    def latest_versions(self) -> dict[str, str]:
        """Return the versions of the libraries that scored the living genomes."""
        moves = self.moves()
        return moves[-1].versions if moves else dict(self.get("versions"))

    def aliases(self, setting: str) -> list[str]:
        """Return the names that the user's function has had since the one that this setting records."""
        return self._optional_list(f"{setting}_aliases", _NAMES)

    def add_alias(self, setting: str, name: str) -> None:
        """Record another name that the user's function has had."""
        entry = {f"{setting}_aliases": [*self.aliases(setting), name]}
        with self._open() as database:
            _put(database, **entry)

    def checkpoint(self, checkpoint: Checkpoint) -> None:
        """Store a checkpoint in one transaction, so that the algorithm's state always matches the rows."""
        with self._open() as database:
            database.executemany(
                "INSERT INTO children VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", checkpoint.children
            )
            if checkpoint.details:
                database.execute(_DETAILS_SCHEMA)
                rows = [(serial, *map(json.dumps, details)) for serial, details in checkpoint.details.items()]
                database.executemany("INSERT INTO details VALUES (?, ?, ?)", rows)
            if checkpoint.phenotypes:
                database.execute(_PHENOTYPES_SCHEMA)
                rows = [(serial, json.dumps(plain)) for serial, plain in checkpoint.phenotypes.items()]
                database.executemany("INSERT INTO phenotypes VALUES (?, ?)", rows)
            _put_json(database, totals=json.dumps(asdict(checkpoint.totals)), algorithm=checkpoint.state)

    def children(self) -> list[Child]:
        """Return every child, in order of birth."""
        return self._select("ORDER BY serial")

    def kept(self) -> list[Child]:
        """Return the children whose genomes were kept."""
        return self._select("WHERE genome IS NOT NULL ORDER BY serial")

    def child(self, serial: int) -> Child:
        """Return the child with this serial number."""
        return self._select("WHERE serial = ?", serial)[0]

    def last_serial(self) -> int:
        """Return the serial number of the latest child, or -1."""
        with self._open() as database:
            [(last,)] = database.execute("SELECT ifnull(max(serial), -1) FROM children")
            return int(last)

    def birth_of(self, child: Child) -> Child:
        """Return the row in which a child's genome first appeared, since a rescore is a row of its own."""
        if (
            child.mutation == "sample" and child.genome
        ):  # `cma-restarts` samples a vector again to validate it
            return self._select("WHERE genome = ? ORDER BY serial LIMIT 1", child.genome)[0]
        if child.mutation != "rescore":
            return self.child(child.serial)
        return self._select(
            "WHERE serial = (WITH RECURSIVE line(serial) AS (VALUES (?) UNION SELECT parent FROM children "
            "JOIN line USING (serial) WHERE mutation = 'rescore') SELECT min(serial) FROM line)",
            child.serial,
        )[0]

    def parents_at(self, generation: int, serials: range = EVERY_SERIAL) -> list[Child]:
        """Return each lineage's parent once `generation` was over, of the children with these serials."""
        return self._select(
            f"WHERE serial IN (SELECT max(serial) {_KEPT_WITHIN} GROUP BY lineage) ORDER BY lineage",
            generation,
            serials.start,
            serials.stop,
        )

    def bests_at(self, generation: int, lower_is_better: bool, serials: range = EVERY_SERIAL) -> list[Child]:
        """Return each lineage's best once `generation` was over, of the children with these serials."""
        return self._select(
            "WHERE serial IN (SELECT first_value(serial) OVER (PARTITION BY lineage ORDER BY "
            f"fitness IS NULL, ? * fitness, serial) {_KEPT_WITHIN})",
            1 if lower_is_better else -1,
            generation,
            serials.start,
            serials.stop,
        )

    def rescored_at(self, move: Move) -> list[Child]:
        """Return the rows of the genomes that lived through a move, with its generation and its scores."""
        rows = self._select(
            "WHERE serial IN (SELECT value FROM json_each(?)) ORDER BY serial", json.dumps([*move.fitnesses])
        )
        return [row._replace(generation=move.generation, fitness=move.fitnesses[row.serial]) for row in rows]

    def kept_between_moves(self) -> list[list[Child]]:
        """Split the kept children into stretches within which scores can be compared. Genomes are left out.

        Each stretch after the first opens with the genomes that were scored again at its move.
        """
        columns = ", ".join("NULL" if name == "genome" else name for name in Child._fields)
        kept = self._select("NOT INDEXED WHERE genome IS NOT NULL ORDER BY serial", columns=columns)
        moves = self.moves()
        bounds = pairwise([0, *(move.serial for move in moves), EVERY_SERIAL.stop])
        return [
            opening + [child for child in kept if since <= child.serial < until]
            for opening, (since, until) in zip([[], *map(self.rescored_at, moves)], bounds, strict=True)
        ]

    def last_generations(self) -> dict[int, int]:
        """Return the generation of each lineage's latest child."""
        with self._open() as database:
            return dict(database.execute("SELECT lineage, max(generation) FROM children GROUP BY lineage"))

    def genome_of(self, child: Child, problem: Problem[Any]) -> Any:
        """Return the genome of a child that was kept."""
        with self.blamed_for_bad_data():
            return problem.from_plain(json.loads(child.genome or "null"))

    @contextmanager
    def blamed_for_bad_data(self) -> Iterator[None]:
        """Report any fault in the data that is read within as damage to the store."""
        try:
            yield
        except sqlite3.OperationalError as error:
            raise MorphoError(
                f"cannot use {self.path}: {error}; check the disk and its permissions"
            ) from error
        except (sqlite3.DatabaseError, ValueError, TypeError, LookupError) as error:
            cause = str(error).partition("\n")[0]
            raise MorphoError(f"{self.path} is damaged ({cause}); restore it from a backup") from error

    def _optional_list(self, name: str, adapter: TypeAdapter[list[Item]]) -> list[Item]:
        """Read an entry that is written only once it has an item."""
        with self._open() as database:
            row = database.execute("SELECT json FROM run WHERE name = ?", (name,)).fetchone()
            return adapter.validate_python(json.loads(row[0])) if row else []

    def _json_rows(
        self, table: Literal["details", "phenotypes"], serials: Sequence[int] | None
    ) -> dict[int, list[Any]]:
        """Read some rows, or all, of a table that is made only once it has one."""
        with self._open() as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
                return {}
            if serials is None:
                rows = database.execute(f"SELECT * FROM {table} ORDER BY serial")
            else:
                chosen = f"SELECT * FROM {table} WHERE serial IN (SELECT value FROM json_each(?))"
                rows = database.execute(chosen, (json.dumps(serials),))
            return {serial: list(map(json.loads, texts)) for serial, *texts in rows}

    def _select(self, clauses: str, *values: int | str, columns: str = "*") -> list[Child]:
        with self._open() as database:
            rows = database.execute(f"SELECT {columns} FROM children {clauses}", values)
            return list(map(Child._make, rows))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        address = sqlite_uri(self.path.resolve())
        with (
            self.blamed_for_bad_data(),
            closing(sqlite3.connect(address, uri=True, timeout=60)) as database,
            database,
        ):
            self._check_format(database)
            yield database

    def _check_format(self, database: sqlite3.Connection) -> None:
        [(application,)] = database.execute("PRAGMA application_id")
        [(version,)] = database.execute("PRAGMA user_version")
        if application != _APPLICATION_ID:
            raise sqlite3.DatabaseError("it is not a morpho store")
        if version > FORMAT_VERSION:
            raise MorphoError(
                f"{self.path} was written by a newer morpho (format {version}); upgrade to open it"
            )


def sqlite_uri(path: PurePath) -> str:
    """Return the URI that opens the file at an absolute path, and does not create it if it is missing.

    SQLite refuses a host in a URI's authority, which is where `Path.as_uri` puts a Windows network path's.
    """
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}?mode=rw"


def _checked_totals(database: sqlite3.Connection, count: str) -> Totals:
    """Return the totals, or raise ValueError if `count`, an SQL expression, finds another number of rows."""
    [(text, rows)] = database.execute(
        f"SELECT json, (SELECT {count} FROM children) FROM run WHERE name = 'totals'"
    )
    totals = _TOTALS.validate_json(text)
    if rows != totals.children:
        raise ValueError(f"it has {rows} of its {totals.children} rows")
    return totals


def _put(database: sqlite3.Connection, **entries: Any) -> None:
    _put_json(database, **{name: json.dumps(value) for name, value in entries.items()})


def _put_json(database: sqlite3.Connection, **entries: str) -> None:
    database.executemany("INSERT OR REPLACE INTO run VALUES (?, ?)", entries.items())
    # A store of an earlier format needs no conversion, but what is added to it is of this one.
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
