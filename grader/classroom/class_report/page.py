"""Goes through the class once, and writes the page."""

import io
from urllib.parse import quote

from grader.classroom.class_report.fingerprints import Fingerprints
from grader.classroom.class_report.similarity import Similarity
from grader.classroom.class_report.tally import Tally
from grader.classroom.gradebook.ledger import Ledger
from grader.classroom.gradebook.standings import Standings
from grader.reporting.html import environment
from grader.results.files import write_if_changed


def similarity_for(ledger: Ledger) -> Similarity:
    kept = ledger.folder.private / "cache" / ledger.assignment / "fingerprints.msgpack"
    return Similarity(ledger.records.setting(), Fingerprints(kept))


def write_class_report(ledger: Ledger, similarity: Similarity | None = None) -> Standings:
    """Brings every learner's report up to date on the way."""
    standings, tally = Standings(ledger), Tally()
    similarity = similarity or similarity_for(ledger)
    for result in standings.gather():
        tally.add(result)
        similarity.add(result)
    groups = similarity.groups()
    waiting: dict[str, list[str]] = {}
    for entry in standings.entries:
        for reason in entry.pending:
            waiting.setdefault(reason, []).append(entry.student)
    page = (
        environment()
        .get_template("class.html")
        .generate(
            standings=standings,
            tally=tally,
            waiting=waiting,
            groups=groups,
            names={entry.student: entry.name for entry in standings.entries},
            address=lambda student: f"../reports/{quote(student)}/{quote(ledger.assignment)}/report.html",
        )
    )
    content = io.BytesIO()
    content.writelines(piece.encode() for piece in page)
    write_if_changed(ledger.folder.class_report_path(ledger.assignment), content.getvalue())
    return standings
