"""Input past a limit is refused with the reason, in a process with far less memory than reading it would take."""

import io
import json
import resource
import subprocess
import sys
import zipfile

from tests.damage import zipped
from tests.downloads import write_folder
from tests.support import UNWRITTEN, results_of, small_course

TANGLED = "x = 1\n" + "x += 1\n" * 100_000 + UNWRITTEN.replace("== y_pred)", "== y_pred) * x / 100_001")
MEGABYTE = bytes(10**6)


def bomb(name, megabytes):
    with (
        zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w") as member,
    ):
        for _ in range(megabytes):
            member.write(MEGABYTE)
    return packed.getvalue()


def with_index_of(entries, name="a"):
    """Every entry points at the same data, as in a bomb."""
    content = zipped({name: "x"})
    start, end = content.index(b"PK\x01\x02"), content.index(b"PK\x05\x06")
    size = (end - start) * entries
    return (
        content[:start]
        + content[start:end] * entries
        + content[end : end + 12]
        + size.to_bytes(4, "little")
        + content[end + 16 :]
    )


def with_stated_size(content, size):
    at = content.rindex(b"PK\x01\x02") + 24
    return content[:at] + size.to_bytes(4, "little") + content[at + 4 :]


def test_each_limit(tmp_path):
    nested = zipped({"a.py": UNWRITTEN})
    for _ in range(5):
        nested = zipped({"inner.zip": nested})
    large = bomb("a.ipynb", 210)
    refused = {
        "deep": (nested, "zips more than 4 deep"),
        "many_zips": (zipped({f"{n}.zip": zipped({}) for n in range(101)}), "more than 100 of them"),
        "large_zips": (with_stated_size(zipped({"inner.zip": "x"}), 2 * 10**9), "larger than 1,000 MB"),
        "many_entries": (with_index_of(200_001), "more than 200,000 files"),
        "long_index": (with_index_of(700_000), "list of files is longer than 30 MB"),
        "many_scripts": (zipped({f"{n}.py": "" for n in range(2001)}), "more than 2,000 code files"),
        "many_answers": (zipped({f"{n}.py": f"def accuracy(): {n}" for n in range(31)}), "more than 30 of its files"),
        "much_code": (zipped({f"{n}.zip": large for n in range(3)}), "or 500 MB of them"),
        "lying": (with_stated_size(large, 1000), "cannot be read"),
        "deep_folders": (zipped({"a/" * 50 + "a.py": UNWRITTEN}), "more than 40 folders deep"),
    }
    unreadable = {
        "large": (large, "larger than 200 MB"),
        "long": (zipped({"a.py": "x = 1\n" * 200_000}), "more than 1,000,000 characters"),
        "many_parts": (zipped({"a.ipynb": '{"cells": [' + "[]," * 20_000_000 + "[]]}"}), "more than 5,000,000 parts"),
        "deep_json": (zipped({"a.ipynb": "[" * 100_000}), "not a complete Jupyter notebook"),
        "long_module": (
            zipped({"metrics.py": f"import big\n{UNWRITTEN}", "big.py": "x = 1\n" * 200_000}),
            "files that metrics.py imports",
        ),
    }
    write_folder(
        tmp_path / "class",
        {f"{name}.zip": content for name, (content, _) in (refused | unreadable).items()}
        | {"fine.py": UNWRITTEN, "tangled.py": TANGLED},
    )

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (900 * 2**20, resource.RLIM_INFINITY))

    command = [
        "grade",
        "metrics",
        tmp_path / "class",
        "--course",
        small_course(tmp_path / "course"),
        "--out",
        tmp_path / "out",
        "--json",
    ]
    run = subprocess.run(
        [sys.executable, "-m", "grader", *command], capture_output=True, text=True, preexec_fn=cap, timeout=300
    )
    results, listed = results_of(run), run.stderr.splitlines()
    assert results.pop("tangled")["score"] == 7
    assert (run.returncode, results.pop("fine")["score"], sorted(results)) == (2, 7, sorted(unreadable))
    assert [name for name, (_, reason) in unreadable.items() if reason not in json.dumps(results[name])] == []
    assert [
        name
        for name, (_, reason) in refused.items()
        if not any(f"/{name}.zip" in line and reason in line for line in listed)
    ] == []
