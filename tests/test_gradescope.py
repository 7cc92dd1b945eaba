"""The autograder zip's own scripts, in a tree laid out as Gradescope lays it out."""

import json
import os
import shutil
import subprocess

from tests.damage import notebook
from tests.downloads import write_folder
from tests.support import MISTAKEN, RIGHT, UNWRITTEN, new_environment, replace_in, results_of, small_course, succeed


def test_the_zips_scripts_give_the_same_scores(tmp_path, jail_home):
    course, root = small_course(tmp_path / "course"), tmp_path / "autograder"
    prying = UNWRITTEN.replace(
        "return np.mean(", f"open({str(root / 'source/course/solutions/metrics.py')!r})\n    return np.mean("
    )
    work = {
        "right": {"Copy of metrics.ipynb": notebook([RIGHT])},
        "mistaken": {"a/b.py": MISTAKEN},
        "prying": {"metrics.py": prying},
    }
    for student, files in work.items():
        write_folder(tmp_path / "class" / student, files)
    common = ["--course", course, "--out", tmp_path / "out"]
    expected = results_of(succeed("grade", "metrics", tmp_path / "class", *common, "--json"))
    succeed("gradescope", "metrics", *common, "--to", tmp_path / "autograder.zip")
    shutil.rmtree(course)
    shutil.unpack_archive(tmp_path / "autograder.zip", root / "source")
    shutil.copy(root / "source/run_autograder", root)
    new_environment(root / "source/venv")
    environment = os.environ | {
        "XDG_CACHE_HOME": str(jail_home),
        "TENSORGRADE_LANDLOCK": "" if os.geteuid() else "0",
        "PIP_NO_INDEX": "1",
    }
    subprocess.run(["bash", root / "source/setup.sh"], check=True, env=environment, capture_output=True)

    def run(files):
        shutil.rmtree(root / "submission", ignore_errors=True)
        write_folder(root / "submission", files)
        status = subprocess.run(["bash", root / "run_autograder"], cwd=root, env=environment).returncode
        return (
            json.loads((root / "results/results.json").read_text())
            if status == 0
            else list((root / "results").iterdir())
        )

    for student, files in work.items():
        results, exercises = run(files), expected[student]["exercises"]
        assert results["score"] == expected[student]["score"] == {"right": 7}.get(student, 6)
        assert [(test["name"], test["score"]) for test in results["tests"]] == [
            (name, each["score"]) for name, each in exercises.items()
        ][:4]
    assert "holds no .py or .ipynb file" in run({"essay.pdf": ""})["output"]
    replace_in(root / "source/course/solutions/metrics.py", "np.mean(y_true", "broken(y_true")
    assert run(work["right"]) == []
