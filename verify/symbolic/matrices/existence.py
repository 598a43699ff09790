"""Whether a matrix has a value at a context's points, for one that may have been built where more was known.

The algebra takes each letter that it meets to exist: an inverse lends its relations to all the others. So a letter may
leave the scope in which it was built, or be given another index, only if it passes this test.
"""

from __future__ import annotations

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.totals import is_defined_throughout
from verify.symbolic.bounds.members import lies_in
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.core.registry import SERVICES
from verify.symbolic.facts import ge, integer, matrix_is
from verify.symbolic.matrices.definiteness import is_semidefinite
from verify.symbolic.matrices.known import knows, remembered
from verify.symbolic.matrices.operations import require_invertible

_NEEDING_ONLY_THEIR_PARTS = (ex.Named, ex.Ones, ex.Diagonal, ex.Kron, ex.Vec, ex.Centre, ex.Spread)


@remembered(False)
def has_value(matrix: ex.Matrix, context: Context) -> bool:
    """It never splits."""
    return (
        all(_counts_from_one(size, context) for size in (matrix.rows, matrix.columns))
        and all(is_defined_throughout(scale, context) for scale in matrix.terms.values())
        and all(_exists(letter, context) for word in matrix.terms for letter in word)
    )


def _counts_from_one(number: ex.Expr, context: Context) -> bool:
    if number.is_integer and number.is_positive:
        return True
    return knows(integer(number), context) and knows(ge(number, 1), context)


def _exists(letter: ex.Letter, context: Context) -> bool:
    if not all(_counts_from_one(size, context) for size in (letter.rows, letter.columns)):
        return False
    if not all(has_value(part, context) for part in letter.args if isinstance(part, ex.Matrix)):
        return False
    if isinstance(letter, ex.Inverse):
        return _is_invertible(letter.inner, context)
    if isinstance(letter, ex.Root):
        return context.knows(matrix_is(letter.inner, "positive semidefinite")) or is_semidefinite(letter.inner, context)
    if isinstance(letter, ex.Unit):
        return _counts_from_one(letter.index, context) and lies_in(letter.index, ex.S.One, letter.upright.rows, context)
    if isinstance(letter, ex.Slot):
        return all(_counts_from_one(size, context) for size in letter.sizes)
    return isinstance(letter, _NEEDING_ONLY_THEIR_PARTS)


def _is_invertible(matrix: ex.Matrix, context: Context) -> bool:
    try:
        with context.trace.aside():
            require_invertible(matrix, context)
    except (Split, Stuck, Undefined):
        return False
    return True


SERVICES["a matrix has a value"] = has_value
