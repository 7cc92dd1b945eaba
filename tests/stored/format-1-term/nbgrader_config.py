import os

c = get_config()
c.CourseDirectory.course_id = "tensorgrade"
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))

# Sends tensorgrade's assignments through its confined engine. Keep these lines last.
try:
    from grader.gradebook.hooks import configure as tensorgrade_configure

    tensorgrade_configure(get_config(), __file__)
except Exception as error:
    raise SystemExit(f"This course needs tensorgrade, installed beside nbgrader: {error!r}")
