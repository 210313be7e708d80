from inspect import cleandoc

import pytest


@pytest.fixture
def write(tmp_path):
    """Saves text, less its indentation, or bytes. A `→` stands for a tab."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = (cleandoc(content).replace("→", "\t") + "\n").encode(encoding)
        path.write_bytes(content)
        return path

    return write


@pytest.fixture
def summary():
    """A reading in brief, where `?` marks a hidden course and `!` a pass. Fixtures' secrets are all `FAKE`."""

    def summary(data):
        assert "FAKE" not in repr([data.report, data.courses.rows()])
        courses = data.courses.select("course_id", "hidden").rows()
        taken = data.enrolments.select("learner_id", "course_id", "completed").rows()
        return {
            "courses": " ".join(course + "?" * hidden for course, hidden in courses),
            "taken": sorted(f"{learner} {course}{'!' * passed}" for learner, course, passed in taken),
            "staff": [" ".join(pair) for pair in data.staff.rows()],
        }

    return summary
