import io
from pathlib import Path

import pytest
from PIL import Image

import morpho
from morpho.support.own_files import write_output

# Output of the release that did not yet mark its files. Never write these again.
UNMARKED = Path(__file__).parents[1] / "stored/unmarked"
TABLE = b"file,links,least_height,fitness,gain\r\n"


def png(picture=None):
    content = io.BytesIO()
    (picture or Image.new("RGBA", (4, 4), "white")).save(content, "png", dpi=(72, 72))
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "theirs", "ours"),
    [
        ("fitness.png", png(), png()),
        ("fitness.png", png()[:70], png()),
        ("fitness.svg", b'<svg class="marks"/>', b"<svg/>"),
        ("archive.csv", TABLE.replace(b"gain", b"gain,my notes"), TABLE),
        ("archive.csv", b"", TABLE),
    ],
    ids=["png", "damaged png", "svg", "edited table", "empty file"],
)
def test_another_s_file_is_kept_and_morpho_s_own_is_replaced(tmp_path, name, theirs, ours):
    path = tmp_path / name
    path.write_bytes(theirs)
    for _ in range(2):
        with pytest.warns(morpho.MorphoNote, match="not morpho's own"):
            assert write_output(path, ours).name == name.replace(".", "-2.")
    assert path.read_bytes() == theirs
    assert len(list(tmp_path.iterdir())) == 2


def test_a_marked_picture_is_sound_and_is_the_user_s_once_they_save_it(tmp_path):
    path = write_output(tmp_path / "fitness.png", png())
    with Image.open(path) as picture:
        assert picture.info["Software"] == "morpho"
        edited = png(picture.rotate(90))
    path.write_bytes(edited)
    with pytest.warns(morpho.MorphoNote):
        assert write_output(path, png()) != path


def test_a_folder_is_not_replaced(tmp_path):
    (tmp_path / "archive.csv").mkdir()
    with pytest.warns(morpho.MorphoNote):
        assert write_output(tmp_path / "archive.csv", TABLE).name == "archive-2.csv"


@pytest.mark.parametrize("name", ["figure.png", "figure.svg", "top-of-report.html"])
def test_output_of_an_earlier_release_is_morpho_s_own(tmp_path, name):
    path = tmp_path / name
    path.write_bytes((UNMARKED / name).read_bytes())
    assert write_output(path, b"new") == path
