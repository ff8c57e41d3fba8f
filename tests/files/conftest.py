import pytest


@pytest.fixture
def write(tmp_path):
    """Saves lines as a file and gives its path."""

    def save(*lines, name="ACME.csv"):
        path = tmp_path / name
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return save
