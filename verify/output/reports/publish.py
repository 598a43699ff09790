"""From targets or saved results to a report on disk. A run that fails leaves an earlier report as it was."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from verify.language.errors import InputError
from verify.language.files import Figure
from verify.output.reports import to_html, to_latex, to_markdown
from verify.output.reports.attachments import Attachments
from verify.output.reports.compose import Contents, Part, compose, parts_of
from verify.output.reports.destination import require_writable
from verify.output.reports.explanations import explain_ahead
from verify.output.reports.model import Document
from verify.output.reports.pictures import illustrate
from verify.results import Result, Results
from verify.running.reopening import reopen
from verify.running.runner import Resources
from verify.running.storage import sealed, write_whole
from verify.running.targets import Target, gather, matching_ids, shipped_names, shipped_paper


def publish(
    sources: Sequence[Any],
    output: str | os.PathLike[str],
    check: Callable[[list[Target]], Results],
    resources: Resources,
    ids: Sequence[str],
    contents: Contents,
    force: bool = False,
) -> Results:
    """`check` gives the results of the sources that are not results already. If interrupted, nothing is written."""
    path = Path(output)
    unchecked = [source for source in sources if not _is_saved(source)]
    only_saved = sources and not unchecked
    targets = [] if only_saved else gather(unchecked, "report", ids if len(unchecked) == len(sources) else ())
    inputs = [source for source in sources if isinstance(source, str | os.PathLike)]
    inputs += [target.name for target in targets]
    with blaming(path):
        require_writable(path, inputs, force)  # before the checks, which may take long
    saved = [_saved(source, resources) for source in sources if _is_saved(source)]
    results = check(targets) if targets else Results()
    if results.interrupted:
        return results
    results = _merged([*saved, results], ids)
    parts = parts_of(results)
    kind = "pdf" if path.suffix.lower() == ".tex" else "svg"
    contents = replace(contents, on_paper=path.suffix.lower() in (".pdf", ".tex"))
    figures = [[] if contents.only_errata else _figures(part, targets, whole=not ids) for part in parts]
    illustrate(list(zip(parts, figures, strict=True)), kind, resources, contents)
    explain_ahead([] if contents.only_errata else parts, resources)
    pictures = Attachments(path, kind)
    with blaming(path):
        data = sealed(typeset_as(compose(results, parts, contents), path, pictures), path)
        require_writable(path, inputs, force)  # again: it may have been edited meanwhile
        with pictures.replacing_earlier(force):
            write_whole(path, data)
    return results


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"the report cannot be written: {error.strerror}", place=str(path)) from None


def _is_saved(source: Any) -> bool:
    return isinstance(source, Result | Results) or (
        isinstance(source, str | os.PathLike) and os.fspath(source).endswith(".json")
    )


def _saved(source: Any, resources: Resources) -> Results:
    if isinstance(source, Result):
        return Results([source])
    results = source if isinstance(source, Results) else reopen(Path(source), resources)
    if not results:
        raise InputError("there is no result to report on", place="" if results is source else str(source))
    return results


def _merged(runs: Sequence[Results], ids: Sequence[str]) -> Results:
    every = list({id(result): result for run in runs for result in run}.values())
    chosen = matching_ids([result.id for result in every], ids)
    merged = Results(result for result in every if not ids or result.id in chosen)
    for name in dict.fromkeys(name for run in runs for name in run.versions):
        merged.versions[name] = " and ".join(dict.fromkeys(run.versions[name] for run in runs if name in run.versions))
    merged.interrupted = any(run.interrupted for run in runs)
    return merged


def _figures(part: Part, targets: Sequence[Target], whole: bool) -> list[Figure]:
    """Saved results bring in a shipped paper's figures, but never a Python file's: that runs only when it is named."""
    papers = [target.paper for target in targets if (target.name, target.paper.title) == (part.target, part.title)]
    if not papers and part.target in shipped_names():
        papers = [shipped_paper(part.target)]
    sections = {result.section for result in part.results}
    return [figure for paper in papers for figure in paper.figures if whole or figure.section in sections]


def typeset_as(document: Document, path: Path, pictures: Attachments) -> bytes:
    match path.suffix.lower():
        case ".html":
            return to_html.write(document)
        case ".md":
            return to_markdown.write(document, pictures)
        case ".tex":
            return to_latex.write(document, pictures)
        case _:
            from verify.output.reports import to_pdf  # an optional extra

            return to_pdf.write(document)
