import os
import re
import shutil
import subprocess
from importlib.metadata import EntryPoint, EntryPoints

import pytest
from command_line import CLAIMS
from markdown_it import MarkdownIt
from result_samples import FORMULAS, HOSTILE, samples

import verify
from verify.cli import main
from verify.functions import FUNCTIONS
from verify.output.reports import cards, drawing, explanations, to_html
from verify.output.reports.tex_text import escape
from verify.results import Result, Verdict
from verify.running import targets

_EVERY_FUNCTION = " + ".join(f"{name}({', '.join('abcdxy'[:arity])})" for name, arity in FUNCTIONS if name != "hyper")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def written(folder, name, plots=("interior",)):
    """A report on every construct, with hostile titles. Only a few results keep their slow plots."""
    results = samples(f"{HOSTILE} σ² ≤ ‖β̂₁‖ é Ж")
    results[:] = [result for result in results if result.id in plots or result.id not in ("perfect-fit", "stirling")]
    for number, text in enumerate([*FORMULAS, f"{_EVERY_FUNCTION} > 0"]):
        results.append(Result(f"{number}{HOSTILE}", Verdict.VACUOUS, statement=text, section=HOSTILE, replay=HOSTILE))
    results.append(Result(results[-1].id, Verdict.VACUOUS, statement="sqrt(1/" * 45 + "x" + ")" * 45 + " > 0"))
    verify.report(results, output=folder / name, jobs=1)
    return folder / name


@needs("chromium")
def test_in_a_browser_nothing_is_fetched_clipped_or_left_as_latex(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    path = written(tmp_path, "r.html", plots=("perfect-fit",))
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        backgrounds = set()
        for width, scheme in (1200, "light"), (375, "dark"):
            page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme, offline=True)
            requests, complaints = [], []
            page.on("request", lambda request, seen=requests: seen.append(request.url))
            page.on("console", lambda message, seen=complaints: seen.append(message.text))
            page.goto(path.as_uri())
            assert page.locator("details").count() and not page.locator("details[open]").count()
            page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
            page.wait_for_function("""() => [...document.querySelectorAll(':not(.overflowing) > math')].every(piece =>
                piece.getBoundingClientRect().right <= piece.parentElement.getBoundingClientRect().right + 1)""")
            assert page.locator(".overflowing").count() <= 1  # the 45 nested roots, which scroll
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()] and not complaints
            assert not re.search(r"\\|\^\{", "".join(page.locator("math").all_text_contents()))
            assert HOSTILE in page.locator("article .title").first.inner_text() + page.locator("h3").first.inner_text()
            assert page.evaluate("[...document.images].filter(image => image.naturalWidth && image.alt).length") == 4
            assert page.evaluate("[...document.links].every(link => document.getElementById(link.hash.slice(1)))")
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        browser.close()
    assert len(backgrounds) == 2


@needs("pdflatex")
def test_latex_compiles_within_its_margins(tmp_path):
    path = written(tmp_path, "my report_1.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull \\hbox" not in done.stdout and r"\input" not in path.read_text()


@needs("pdftotext")
def test_pdf_keeps_text_as_text(tmp_path):
    pytest.importorskip("typst")
    text = subprocess.run(["pdftotext", written(tmp_path, "r.pdf"), "-"], capture_output=True, encoding="utf-8").stdout
    assert "#panic()" in text and "<script>" in text and "\\frac" not in text
    assert text.index("Errata") < text.rindex("Derivations") < text.index("DLMF 15.6.1")


def test_markdown_keeps_text_as_text_and_its_pictures_beside_it(tmp_path):
    html = MarkdownIt().enable("table").render(written(tmp_path, "r.md").read_text("utf-8"))
    assert "<script" not in html and 'href="c"' not in html and "<em>" not in html
    sources = re.findall(r"<img src=\"?([^\" >]+)", html)
    assert len(sources) == 3 and all((tmp_path / source).is_file() for source in sources)


def test_it_opens_with_the_counts_and_then_the_errata_with_their_corrections(tmp_path):
    verify.report([samples()[name] for name in ("kernel", "interior", "interior-fixed")], output=tmp_path / "r.md")
    text = (tmp_path / "r.md").read_text("utf-8")
    marks = [
        "1 proved",
        "## Errata",
        "0 < {t^{*}}",
        "r {}= 1/4",
        "{}= -2",
        "**Correction**",
        "## Section 2",
        "## What rests",
    ]
    assert [text.index(mark) for mark in marks] == sorted(text.index(mark) for mark in marks)


def test_saved_results_are_not_checked_again_and_get_a_shipped_papers_figures(tmp_path, monkeypatch, capsys):
    (tmp_path / "drawn_paper.py").write_text("""import verify
line = verify.Figure("One", "A line", lambda f: f.subplots().plot([1, 2]))
figures = [line, verify.Figure("One", "Bad", lambda f: 1/0)]
PAPER = verify.Paper("T", [verify.claim("c", "1 < 2", section="One")], figures)""")
    monkeypatch.syspath_prepend(tmp_path)
    offered = EntryPoints([EntryPoint("theirs", "drawn_paper:PAPER", "verify.papers")])
    monkeypatch.setattr(targets, "entry_points", offered.select)
    (tmp_path / "r.json").write_text(verify.check("theirs").to_json())
    monkeypatch.delattr("verify.checking.trust.trusted_result")
    assert main(["report", str(tmp_path / "r.json"), "-o", str(tmp_path / "new" / "r.html")]) == 0
    html = (tmp_path / "new" / "r.html").read_text("utf-8")
    assert '<img alt="A line"' in html and "Not drawn: Bad (it failed with ZeroDivisionError" in html


@pytest.mark.parametrize("fault", ["bad input", "full disk", "interrupt"])
def test_a_failed_run_leaves_the_earlier_report(tmp_path, monkeypatch, capsys, fault):
    def fill_disk(path, data):
        with path.open("wb") as stream:
            stream.write(data[:10])
        raise OSError(28, os.strerror(28))

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setenv("VERIFY_NO_CACHE", "1")
    (tmp_path / "r.html").write_text("earlier")
    (tmp_path / "a.toml").write_text("nonsense" if fault == "bad input" else CLAIMS)
    monkeypatch.setattr(
        *(("pathlib.Path.write_bytes", fill_disk) if fault == "full disk" else (to_html, "write", interrupt))
    )
    code = main(["report", str(tmp_path / "a.toml"), "--id", "square", "--force", "-o", str(tmp_path / "r.html")])
    assert code == (130 if fault == "interrupt" else 2) and "verify: " in capsys.readouterr().err
    assert (tmp_path / "r.html").read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_an_unwritable_folder_is_refused_before_anything_is_checked(tmp_path, monkeypatch, capsys):
    (tmp_path / "a.toml").write_text(CLAIMS)
    monkeypatch.delattr("verify.checking.trust.trusted_result")
    assert main(["report", str(tmp_path / "a.toml"), "-o", str(tmp_path / "a.toml" / "r.html")]) == 2
    assert "r.html: the report cannot be written" in capsys.readouterr().err


@needs("pdftotext")
def test_a_character_that_no_font_has_shows_as_its_code_point(tmp_path):
    pytest.importorskip("typst")
    # A Tangut letter, which few machines have a font for, and a character for private use.
    result = Result("a", Verdict.PROVED, title="Ж σ \U00017000 \ue000", statement="\U00017001 > 0")
    verify.report(result, output=tmp_path / "r.pdf")
    text = subprocess.run(["pdftotext", tmp_path / "r.pdf", "-"], capture_output=True, encoding="utf-8").stdout
    assert "Ж σ [U+17000] [U+E000]" in text and "[U+17001]" in text


@pytest.mark.parametrize(
    ("text", "shown"),
    [("𝔼", "{[}U+1D53C{]}"), ("≰", "{[}U+2270{]}"), ("\ue000", "{[}U+E000{]}"), ("ϑ", r"$\vartheta$"), ("é", r"\'{e}")],
)
def test_latex_never_shows_one_character_as_another(text, shown):
    assert escape(text) == shown


def test_a_picture_names_the_characters_that_its_font_lacks():
    _, caption = drawing.captioned(lambda figure: figure.text(0, 0, "σ\U00017000"), [], "svg")
    assert [part.text for part in caption] == [" The picture's font lacks \U00017000."]


def test_a_names_usual_meaning_is_listed_once_and_another_where_it_is_used(tmp_path):
    meanings = {"a": "111", "b": "111", "c": "111", "d": "222"}
    results = [Result(id, Verdict.PROVED, statement="m > 0", definitions={"m": body}) for id, body in meanings.items()]
    verify.report(verify.Results(results), output=tmp_path / "r.md")
    notation, _, cards = (tmp_path / "r.md").read_text().partition("# Results")
    assert (notation.count("111"), cards.count("111"), notation.count("222"), cards.count("222")) == (1, 0, 0, 1)


def test_workers_explain_as_the_caller_would(monkeypatch, tmp_path):
    results = [
        verify.check("Integral(x^2*exp(-a*x), (x, 0, oo)) == 2/a^3", symbols={"a": "(0, oo)"}),
        verify.check("Limit((1 + a/x)^x, x, oo) == exp(a)", symbols={"a": "(0, oo)"}),
    ]
    verify.report(results, output=tmp_path / "alone.md", jobs=1)
    monkeypatch.setattr(explanations, "_FEW_STEPS", 0)
    monkeypatch.setattr(explanations, "_WORTH_A_POOL", 0)
    monkeypatch.setattr(cards, "shortened", None)  # so that the cards can explain nothing by themselves
    verify.report(results, output=tmp_path / "shared.md", jobs=2)
    alone, shared = ((tmp_path / f"{name}.md").read_text().replace(name, "") for name in ("alone", "shared"))
    assert "Derivation" in alone and alone.splitlines()[:-1] == shared.splitlines()[:-1]  # the last line is the seal
