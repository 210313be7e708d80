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
