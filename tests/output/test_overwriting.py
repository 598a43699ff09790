"""A report replaces only what verify wrote."""

import os
import shutil
from pathlib import Path

import pytest
from command_line import CLAIMS

import verify
from verify.cli import main
from verify.output.reports.model import Picture

RELEASED = Path(__file__).parent / "released"
each_format = pytest.mark.parametrize("name", ["report.html", "report.md", "report.tex", "report.pdf"])


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, title="A title", **options):
    if name.endswith(".pdf"):
        pytest.importorskip("typst")
    verify.report(verify.Result("a", verify.Verdict.PROVED, statement="1 < 2"), output=name, title=title, **options)
    return Path(name).read_bytes()


def assert_refused(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(verify.InputError, match=f"{message}.*\n.*--force"):
        write(name)
    assert Path(name).read_bytes() == content


def test_a_manuscript_is_refused_before_anything_is_checked_unless_forced(capsys, monkeypatch):
    Path("paper.claims.toml").write_text(CLAIMS)
    Path("paper.tex").write_text("My manuscript")
    words = ["report", "paper.claims.toml", "--id", "square", "--no-cache", "-o", "paper.tex"]
    with monkeypatch.context() as patch:
        patch.delattr("verify.checking.trust.trusted_result")
        assert main(words) == 2 and "paper.tex: this file exists" in capsys.readouterr().err
    assert Path("paper.tex").read_text() == "My manuscript"
    assert main([*words, "--force"]) == 0 and "1 proved" in Path("paper.tex").read_text()


@each_format
def test_its_own_report_is_replaced_until_it_is_edited(name):
    first = write(name)
    assert write(name, "Another") != first
    middle, unsealed = len(first) // 2, first.rstrip().rpartition(b"\n")[0]
    assert_refused(name, first[:middle] + b"mine" + first[middle:], "has been edited")
    assert_refused(name, first + b"mine", "has been edited")
    if not name.endswith(".pdf"):
        assert_refused(name, unsealed, "not one that verify wrote")
        Path(name).write_bytes(first.replace(b"\n", b"\r\n"))
        assert write(name) == first


@each_format
def test_the_first_releases_report_is_replaced_unless_it_was_added_to(name):
    earlier = (RELEASED / name).read_bytes()
    assert_refused(name, earlier + b"\nmine\n%%EOF", "not one that verify wrote")
    assert_refused(name, b"mine\n" + earlier, "not one that verify wrote")
    Path(name).write_bytes(earlier)
    assert write(name) != earlier


def test_a_pdf_that_another_program_has_saved_is_the_users():
    saved_anew = (RELEASED / "report.pdf").read_bytes().replace(b"%\x80\x80\x80\x80", b"%\xe2\xe3\xcf\xd3", 1)
    assert_refused("report.pdf", saved_anew, "not one that verify wrote")


def test_a_file_that_appears_during_the_run_is_kept(monkeypatch):
    monkeypatch.setattr("verify.output.reports.publish.illustrate", lambda *_: Path("r.md").write_text("mine"))
    with pytest.raises(verify.InputError, match="not one that verify wrote"):
        write("r.md")
    assert Path("r.md").read_text() == "mine"


@pytest.mark.parametrize("target", ["claims.md", "a.toml", ".", "saved.json"])
def test_the_input_is_never_replaced(capsys, target):
    source = Path("a.toml" if target == "." else target)
    source.write_text(CLAIMS)
    if target != "claims.md":
        Path("claims.md").symlink_to(source)
    assert main(["report", target, "-o", "claims.md", "--force"]) == 2
    assert "its own input" in capsys.readouterr().err and source.read_text() == CLAIMS


@pytest.mark.skipif(os.name != "posix", reason="it needs links and modes")
def test_links_and_modes_are_kept():
    Path("site").mkdir()
    Path("r.md").symlink_to("site/index.md")
    write("r.md")
    Path("site/index.md").chmod(0o640)
    write("r.md", "Another")
    assert Path("r.md").is_symlink() and "# Another" in Path("site/index.md").read_text("utf-8")
    assert Path("site/index.md").stat().st_mode & 0o777 == 0o640
    os.mkfifo("pipe.md")
    with pytest.raises(verify.InputError, match="not a regular file"):
        write("pipe.md", force=True)


def test_only_the_earlier_reports_own_pictures_are_replaced_or_removed(monkeypatch):
    def with_pictures(*contents, **options):
        def illustrate(parts, *_):
            parts[0][0].graph += [Picture(content, [], "") for content in contents]

        monkeypatch.setattr("verify.output.reports.publish.illustrate", illustrate)
        write("r.md", **options)
        return {path.read_bytes(): path for path in Path("r-figures").iterdir()}

    with_pictures(b"of a report that is kept")
    Path("r.md").rename("kept.md")
    with_pictures(b"stale", b"retouched")[b"retouched"].write_bytes(b"mine")
    Path("r-figures", f"{'0' * 16}.svg").write_bytes(b"also mine")
    with pytest.raises(verify.InputError, match="not one that verify wrote"):
        with_pictures(b"retouched")
    assert set(with_pictures(b"new")) == {b"of a report that is kept", b"mine", b"also mine", b"new"}


def draw_errors(name):
    verify.assert_matches(lambda x: x, "x", symbols={"x": "(0, 1)"}, samples=30, error_map=name)


@pytest.mark.parametrize("name", ["errors.png", "errors.pdf"])
def test_an_error_map_replaces_only_an_error_map(name):
    Path(name).write_bytes(b"mine")
    with pytest.raises(verify.InputError, match="not one that verify wrote"):
        draw_errors(name)
    assert Path(name).read_bytes() == b"mine"
    shutil.copyfile(RELEASED / name, name)
    draw_errors(name)
    assert Path(name).read_bytes() != (RELEASED / name).read_bytes()
    draw_errors(name)
