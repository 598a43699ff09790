"""The command line's arguments. Nothing heavy is imported until they have been read."""

import argparse
import atexit
import gc
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from verify import __version__
from verify.language.errors import printable
from verify.running import streams

_TARGETS = "a claims file, a Python file, a folder or a shipped paper; none means every shipped paper"
_EXIT_CODES = """exit codes:
  0  every claim is proved or supported, or is refuted as it expects
  1  a verdict goes against what its claim expects or requires
  2  bad input or usage, or output that cannot be written
  3  none of those, but something is undecided
 70  a fault in verify itself"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        streams.emit("", end="")  # argparse does not flush its help
        super().exit(status, message)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="verify",
        description="Prove or refute a paper's claims with checked derivations and rigorous numerics.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"verify {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, targets: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=_EXIT_CODES, formatter_class=parser.formatter_class
        )
        sub.add_argument("targets", nargs="*", metavar="TARGET", help=targets)
        sub.add_argument("--id", action="append", default=[], help="only this id; * is a wildcard; may be repeated")
        _add_limits(sub, "claim")
        sub.add_argument("--no-cache", action="store_true", help="neither read nor save earlier results")
        return sub

    _add_proofread(commands)
    check = command("check", "give each claim a verdict", f"a statement, or {_TARGETS}")
    derive = command("derive", "find the value of each expression, by cases", f"an expression, or {_TARGETS}")
    report = command("report", "write a report on claims and expressions", f"saved --json results, or {_TARGETS}")
    for sub in check, derive:
        sub.add_argument("--json", action="store_true", help="print one JSON object, and nothing else")
        sub.add_argument("--explain", action="store_true", help="print each derivation, line by line")
    for sub in check, derive, report:
        sub.add_argument("--trace", action="store_true", help="give every recorded step and side condition")
    for sub in check, report:
        sub.add_argument("--sharp", action="store_true", help="test whether each assumption is needed")
    report.add_argument("--output", "-o", required=True, metavar="FILE", help="ending in .html, .pdf, .md or .tex")
    report.add_argument("--force", action="store_true", help="replace FILE even if verify did not write it")
    report.add_argument("--errata", action="store_true", help="only the refuted statements and their corrections")
    report.add_argument("--title", default="", help="in place of the target's own")
    for sub, noun in (check, "a statement"), (derive, "an expression"):
        typed = sub.add_argument_group(f"{noun} on the command line")
        typed.add_argument("--expression", "-e", help="needed only where it might be taken for a file or an option")
        typed.add_argument("--symbol", "-s", action="append", default=[], metavar="NAME=DOMAIN", help="as 'a=(0, oo)'")
        typed.add_argument("--assume", "-a", action="append", default=[], metavar="RELATION", help="may be repeated")
    typed.add_argument("--leading", default="", metavar="'x -> oo'", help="give the leading term there")
    typed.add_argument("--laplace", default="", metavar="NAME", help="give Laplace's approximation as NAME grows")
    _add_audit(commands)
    return parser


def _add_proofread(commands: argparse._SubParsersAction) -> None:
    summary = "check the steps in a manuscript's displays, with nothing retyped"
    epilog = "It exits with 1 if a step is suspect, with 2 for bad input, and otherwise with 0."
    sub = commands.add_parser("proofread", help=summary, description=summary, epilog=epilog)
    sub.add_argument("targets", nargs="+", metavar="FILE", help="a .tex, .Rnw, .md, .qmd, .Rmd or .ipynb file")
    sub.add_argument("--all", action="store_true", help="list every step, and not only the suspects")
    sub.add_argument("--json", action="store_true", help="print one JSON object, and nothing else")
    sub.add_argument("--claims", metavar="DRAFT.toml", help="write the steps as a claims file")
    sub.add_argument("--output", "-o", metavar="REPORT", help="write a report, ending in .html, .pdf, .md or .tex")
    sub.add_argument("--force", action="store_true", help="replace those files even if verify did not write them")
    sub.add_argument("--no-cache", action="store_true", help="neither read nor save earlier results")


def _add_audit(commands: argparse._SubParsersAction) -> None:
    summary = "check each step of saved results again, with the numerics alone"
    audit = commands.add_parser("audit", help=summary, description=summary, epilog="It exits with 1 if a step fails.")
    audit.add_argument("targets", nargs="+", metavar="SAVED.json", help="results that --json printed")
    audit.add_argument("--explain", action="store_true", help="also list the steps that it could not decide")
    _add_limits(audit, "step")
    audit.set_defaults(no_cache=True)


def _add_limits(sub: argparse.ArgumentParser, unit: str) -> None:
    sub.add_argument("--timeout", type=float, metavar="SECONDS", help=f"of CPU time for each {unit} (default: 30)")
    sub.add_argument("--jobs", "-j", type=int, metavar="N", help="worker processes (default: every core)")
    sub.add_argument("--seed", type=int, default=0, metavar="N", help="of the search (default: 0)")
    sub.add_argument("--memory", type=int, metavar="MB", help="for each worker (default: 2048)")


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """Targets may stand on both sides of an option, which argparse's subcommands do not allow by themselves."""
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    if unknown := [word for word in rest if word.startswith("-")]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.targets += rest
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    streams.prepare()
    # Workers are the parallelism; a pool of BLAS threads in each would only slow its start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(700_000)  # claims and results are many small objects that all stay alive
    atexit.register(gc.freeze)  # spares the last collection, which takes longer than an easy claim
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = _arguments(argv)
        if arguments.command == "proofread":  # it needs none of the derivations, which are slow to import
            from verify.proofread_command import execute
        else:
            from verify.commands import execute

        return execute(arguments)
    except KeyboardInterrupt:
        print("verify: interrupted", file=sys.stderr)
        return 130
    except streams.CannotPrint as failure:
        [cause] = failure.args
        if isinstance(cause, BrokenPipeError):  # its reader has had enough, as `head` does
            return 141
        print(f"verify: standard output cannot be written: {cause.strerror}", file=sys.stderr)
        return 2
    except Exception as error:  # Python's own exit code would be 1, which means "refuted"
        _report_fault(error)
        return 70
    finally:
        signal.signal(signal.SIGTERM, previous)


def _report_fault(error: Exception) -> None:
    if sys.flags.dev_mode:
        lines = "".join(traceback.format_exception(error)).splitlines()
    else:
        lines = [
            f"verify: an internal error: {type(error).__name__}: {error}",
            "  This is a fault in verify. For its traceback, set PYTHONDEVMODE=1.",
        ]
    print(*map(printable, lines), sep="\n", file=sys.stderr)
