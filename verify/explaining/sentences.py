"""The sentences that give a rule's choices, and what it found on the way."""

import re
from collections.abc import Iterable, Iterator, Mapping

from verify.explaining.estimates import decimal
from verify.explaining.lines import Words
from verify.explaining.moves import Move
from verify.language import tree as t
from verify.probability.improper import is_constant
from verify.tidying import Tidier, length

_DENSITY = (
    "Write {point} for a value of {random value}. With any other variables integrated out, its density is proportional"
    " to {kernel}"
)
_FORM = "It is a quadratic form with the matrix {form matrix}, in a normal vector of variance {form variance}."
# For the arguments that a step has, a sentence. Each argument is used by the first that it fits.
_SENTENCES = (
    "Take {function}, which has the sign of the greater side less the other.",
    "For {variable} = {start} the difference is {value at the start}. From {count} terms to one more it gains {gain}.",
    "For {variable} = {start} the difference is {value at the start}. Suppose it for {count} terms: {so far}. With the"
    " hypotheses, arithmetic then gives it for one more: {with one more}.",
    "At {variable} = {start} it is {value at the start}.",
    "As {variable} tends to {lower end} it tends to {value at the lower end}.",
    "As {variable} tends to {upper end} it tends to {value at the upper end}.",
    "As {variable} tends to {start} it tends to {value at the lower end}.",
    "As {variable} tends to {start} it tends to {value at the upper end}.",
    "As {variable} tends to infinity it tends to {value at the upper end}.",
    "When {variable} rises by {step} it falls by {fall}, so it stays above its limit.",
    "It holds up to {variable} = {start}, and from there each step adds {increment} to the difference.",
    "It can only rise as {variable} increases from there, since its derivative {rising slope} is never negative.",
    "It can only rise as {variable} decreases from there, since its derivative {falling slope} is never positive.",
    "That is its least value in {variable}, as its derivative {turning slope} goes from - to + there.",
    "Between {lower end} and {upper end} it has no dip: its derivative {derivative} never goes from - to +.",
    "The derivative of the difference in {variable} is {derivative}, which is 0.",
    "Both sides are even in {even in}, so only its size matters.",
    "The integrand is odd about {odd about}.",
    "Differentiate {differentiated}, and integrate the rest, a constant aside, to {antiderivative of the rest}.",
    "The boundary terms give {boundary terms}.",
    "An antiderivative is {antiderivative}.",
    "In partial fractions, with the index counted from 0 and any constant or sign aside, the term is {fractions}.",
    "A constant factor aside, the integrand is {split}.",
    "Write {mellin variable} for the argument of the Mellin transform of the rule's function F, which the tables"
    " give as {mellin transform}. Taking {mellin argument} as the new variable turns the integral into a multiple of"
    " this at {mellin point}.",
    "Compare two positive quantities: it says {rearranged}.",
    "Write {series variable} for the size of its argument. The series is {solution}, as that solves the same"
    " differential equation and tends to 1 at 0.",
    "The difference of the sides obeys a linear differential equation in {variable}: it and its successive derivatives,"
    " times {coefficients}, add up to 0. At {start} it vanishes faster than any solution but 0 can.",
    "The integrand is {series}. The terms' integrals converge absolutely, so add them up.",
    "The term is the difference of {antidifference} at successive indices.",
    "At each {variable}, the body over {scale} tends to {pointwise limit}, and is at most a constant times {bound}.",
    "At each {variable}, the body tends to {pointwise limit}.",
    "Expand in powers of {small quantity}, which tends to 0. The first term that does not cancel is {first term}.",
    "The part {part} is asymptotic to {leading term}.",
    "Differentiating a power in its exponent gives a logarithm. So it is the value at 0 of {derivative at zero}",
    "The difference of the sides is {certificate}. Each bracket in it is 0, by an inverse or an assumption.",
    "At each outcome {at each outcome}. Take means of both sides.",
    "Each chance is the mean of an indicator, and at each outcome these add up to {total at an outcome}.",
    "Each chance is the mean of an indicator, and at each outcome the limit is {limit at an outcome}.",
    "{convex} is a convex function of {function of}.",
    "{concave} is a concave function of {function of}.",
    "{never negative} is never negative, and on the event it is at least {level}.",
    "Apply Markov's inequality to the exponential of {tilt} times the variable, with its known generating function.",
    "The law has the mean {known mean} and the variance {known variance}.",
    "Write {point} for the argument of its moment generating function, which is {generating function}.",
    "As a function of {updated}, the prior times the likelihood is proportional to {kernel}, the kernel of {law}.",
    "As a function of {updated}, the prior times the likelihood is proportional to {kernel}.",
    "Integrating {integrated out} out leaves the factor {leaving}.",
    "Write {point} for a value of {random value}. Solve for the old variable, and multiply its density by the Jacobian:"
    " this is proportional to {changed kernel}, the kernel of {law}.",
    "Write {point} for a value of {random value}. Solve for the old variable, and multiply its density by the Jacobian:"
    " this is proportional to {changed kernel}.",
    _DENSITY + ", the kernel of {law}.",
    _DENSITY + ".",
    "This turns the expression at hand into {new value}, where {new laws}.",
    "As a function of {variable}, its density is proportional to {kernel}.",
    "What is observed, {observed}, is normal with the mean {its mean} and the variance {its variance}.",
    "The covariance of {unobserved} with it is {covariance}.",
    "Complete the square in {completed}: the precision is {precision}, and the peak is at {peak}.",
    "As a function of {common scale}, the density of what is observed is then proportional to {scale likelihood}."
    " Multiply its prior by this.",
    _FORM + " Their product over {factor} is idempotent, with the trace {degrees}.",
    _FORM + " Their product is idempotent, with the trace {degrees}.",
    "The derivative is {slope}.",
    "Take each branch of {kink} in turn.",
    "Take each sign of {sign of} in turn.",
    "A classical bound on {coefficient} is {classical bound}.",
    "By the addition formulas the sine of {angle} is 0, and it lies too near 0 to be another multiple of π.",
    "Both sides are analytic in {continued in}, poles aside, so it is enough to show it on a small range.",
    "Write {quotient} for the quotient of {variable} by {modulus}, and take each remainder in turn.",
    "The sum is claimed to be {closed form}. Use induction on {variable}: for each of the two, the values at successive"
    " indices, times {weights}, add up to the same.",
    "The sum is claimed to be {closed form}. Both obey the recurrence below, so use induction on {variable}.",
    "It is the variance of {variance of}, and a variance is positive semidefinite.",
    "To start it, both are worked out directly for {variable} from {first index} to {last index}.",
    "{remark}",
)
# What is said first of any step by one of these rules.
_OF_RULES = {
    "subdivision with tails": "Outside the ranges below, interval arithmetic shows it piece by piece.",
    "normal sample": "Z is the sample standardised: each member less its mean, over its deviation. A linear function of"
    " it, such as its sum, is normal and gets a letter of its own, such as U.",
}
_SHARED = ("variable", "start", "lower end", "upper end")  # these may serve several sentences
_SAID_ELSEWHERE = ("new variable", "stands for", "because", "method", "of", "order", "reduced")
SLOPES = ("derivative", "slope", "rising slope", "falling slope", "turning slope")
_FACTORS_MAY_ADD = 1.25  # to the length of a slope, since they show its sign


def shown_argument(move: Move, name: str) -> t.Node | str:
    value = move.arguments[name]
    if not isinstance(value, t.Node):
        return value
    if name == "slope" and t.is_call(value, "*", "/") and t.is_call(move.tidy(value), "+"):
        return value  # its factors show its sign
    if name in SLOPES and length(factored := move.tidy.factored(value)) <= _FACTORS_MAY_ADD * length(move.tidy(value)):
        return factored
    if name.startswith("kernel") and isinstance(tidy := move.tidy(value), t.Call) and tidy.name == "neg":
        return tidy.args[0]
    if name in ("split", "fractions") and t.is_call(value, "+"):
        return term_by_term(t.children(value), move.tidy)
    return value if name == "series" else move.notation.folded(move.tidy(value))


def sentences(move: Move, omitted: Iterable[str] = ()) -> Iterator[tuple[Words, bool]]:
    """Each with whether it is a remark, which the step can do without. A choice with no sentence goes by its name."""
    if move.rule in _OF_RULES:
        yield (_OF_RULES[move.rule],), False
    groups: dict[str, dict[str, t.Node | str]] = {"": {}}
    for key in move.arguments.keys() - {*_SAID_ELSEWHERE, *omitted}:
        name, _, number = key.partition(" #")
        if name == "kernel" and _is_a_change_of_variable(move):
            groups.setdefault(number, {})["changed kernel"] = shown_argument(move, key)
        elif not name.startswith("using"):
            groups.setdefault(number, {})[name] = shown_argument(move, key)
    for number in sorted(
        groups if move.rule != "mean as an integral" else [""], key=lambda number: (not number, len(number), number)
    ):
        yield from ((words, bool(number)) for words in _worded(groups[number], move))
        if _is_shifted(groups[number].get("random value"), move):
            yield ("The variable of the claim is a linear function of this one: shift and scale.",), True


def term_by_term(terms: Iterable[t.Node], tidy: Tidier) -> t.Node:
    """Their sum, with each tidied by itself."""
    own = [term if t.is_call(tidy(term), "+") else tidy(term) for term in terms]
    first, *rest = sorted(own, key=lambda term: _without_sign(term) is not None)
    return t.Call("+", (first, *(t.Call("neg", (size,)) if (size := _without_sign(one)) else one for one in rest)))


def _without_sign(term: t.Node) -> t.Node | None:
    """For a term that begins with a minus sign."""
    match term:
        case t.Call("neg", (whole,)):
            return whole
        case t.Call("*" | "/" as name, (first, *rest)) if size := _without_sign(first):
            return t.Call(name, (size, *rest))
    return None


def _is_a_change_of_variable(move: Move) -> bool:
    laws = [step.rule for step in move.steps if isinstance(step.before, t.Distributed)] or [move.rule]
    return (
        laws == ["change of variable"]
        and isinstance(move.before, t.Distributed)
        and len(t.free_names(move.before.body) & move.notation.laws.keys()) == 1
        and not t.contains(move.before.body, t.Operator, t.Given)
    )


def _is_shifted(value: t.Node | str | None, move: Move) -> bool:
    """Whether the law that was found is that of a quantity of which the statement's is a linear function."""
    if not (isinstance(value, t.Node) and isinstance(move.before, t.Distributed)):
        return False
    body, random = move.tidy(move.before.body), move.notation.laws.keys()
    signed = (move.tidy(t.Call(op, (body, value))) for op in ("/", "+"))
    rests = [*signed, move.tidy.difference(body, value)]
    return body != value and any(not t.free_names(rest) & random for rest in rests)


def continued(move: Move) -> frozenset[str]:
    """The symbols that the steps below take on a small range of their own."""
    return frozenset(filter(None, move.record.arguments.get("continued in", "").split(", ")))


def _worded(given: Mapping[str, t.Node | str], move: Move) -> Iterator[Words]:
    unused = set(given)
    if constant := {name for name in SLOPES[2:] if given.get(name) == t.number(0)}:
        unused -= constant
    for sentence in _SENTENCES:
        pieces = re.split(r"\{(.+?)\}", sentence)
        if all(name in unused or (name in _SHARED and name in given) for name in pieces[1::2]):
            words = tuple(given[piece] if place % 2 else piece for place, piece in enumerate(pieces) if piece)
            ends = [given[name] for name in pieces[1::2] if name.startswith("value at")]
            about = decimal(ends[0]) if len(ends) == 1 and isinstance(ends[0], t.Node) and words[-1] == "." else ""
            yield (*words[:-1], f", about {about}.") if about else words
            unused -= set(pieces[1::2])
    if constant:
        yield "It does not change with ", given["variable"], ": its derivative is 0."
    for name in sorted(unused - set(_SHARED)):
        if (own := name.replace(" ", "_")) in stood_for(move):
            yield "Write ", t.Var(own), " for ", given[name], "."
        elif not is_constant(own):  # that one is introduced before the first line
            yield f"{name.capitalize()}: ", given[name], "."


def stood_for(move: Move) -> frozenset[str]:
    """The symbols that the step introduces for the steps below it."""
    texts = " ".join(f"{step.before} {step.after}" for step in move.record.steps)
    texts += " ".join(condition.statement for condition in move.record.conditions)
    used = set(re.findall(r"\b\w+\b(?!\()", texts)) - move.notation.scope.symbols.keys()
    names = {name.replace(" ", "_") for name in move.arguments} & used
    return frozenset({*names, *filter(None, [move.record.arguments.get("new variable")])})
