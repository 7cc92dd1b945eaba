"""The one way to change an assignment's records: add to the history, and bring the copies up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

from grader.classroom.gradebook.book import Book, open_book
from grader.classroom.gradebook.course_folder.database import ensure_exists, take_snapshot, transaction
from grader.classroom.gradebook.course_folder.rows import RowWriter
from grader.classroom.gradebook.history import append_change, history_path, start_history
from grader.classroom.gradebook.migration import back_up_format_1, drop_format_1
from grader.classroom.gradebook.pages import write_pages
from grader.results.folder import OutputFolder


@contextmanager
def edit_book(folder: OutputFolder, assignment: str) -> Iterator["Editor"]:
    """Keeps other writers out. Readers go on, and see the records as they were until `Editor.commit`."""
    with folder.locked():
        yield Editor(open_book(folder, assignment))


class Editor:
    def __init__(self, book: Book) -> None:
        self.book, self.damage = book, list[str]()
        self._class_list = book.class_list
        self._path = history_path(book.folder, book.assignment)
        self._stored = self._path.read_bytes().count(b"\n") - 1 if self._path.exists() else 0

    def commit(self, book: Book) -> Book:
        """Stores `book`, which must have grown from `self.book`. It may gain formgrader's latest edits on the way."""
        if not self._path.exists():
            back_up_format_1(book.folder, book.directory)
        book.directory.add_hook()
        if book.class_list != self._class_list:
            book.folder.write(book.folder.class_list_path, book.class_list)
        self._store(book)
        drop_format_1(book.folder, book.assignment)
        # Pages come before rows. A mark that is saved in between is then held, and not given to an unseen answer.
        self.damage = write_pages(book)
        self._write_rows()
        if self.book is not book:
            self.damage = write_pages(self.book)
        return self.book

    def _store(self, book: Book) -> None:
        book.archive.write_promised()
        if not self._path.exists():
            start_history(self._path, book.history)
        else:
            for change in book.history[self._stored :]:
                append_change(self._path, change)
        self.book, self._stored = book, len(book.history)

    def _write_rows(self) -> None:
        directory, name = self.book.directory, self.book.assignment
        ensure_exists(directory.database_url)
        with transaction(directory.database_url, is_writing=True) as connection:
            snapshot = take_snapshot(connection, name)
            self._store(book := self.book.with_edits(snapshot))
            RowWriter(connection, snapshot, name, book.facts).write(book.graded, directory.course_id, len(book.history))
