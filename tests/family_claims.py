"""Claims about families, in a short spelling."""

import re

from verify import Notation

SYMBOLS = {
    "k": "integer [1, oo)",
    "j": "integer [1, k]",
    "x[k]": "(0, 3)",
    "y[k]": "(-2, 2)",
    "u[k]": "[0, 1]",
    "w[k]": "(0, 1]",
    "s[k]": "integer [1, 3]",
    "n": "integer [1, oo)",
    "tab[k, n]": "real",
    "c": "(1, 3)",
    "m": "(0, 3)",
    "z": "(-2, 2)",
    "eta": "(0, 1)",
}
_KINDS = {"S": "Sum", "P": "Product", "A": "All"}


def spelled(text):
    """S{f}, P{f} and A{f} run over i, and I{f} is the integral over the unit box."""
    while "{" in text:
        text = re.sub(r"\b([SPA])\{([^{}]*)\}", lambda found: f"{_KINDS[found[1]]}({found[2]}, (i, 1, k))", text)
        text = re.sub(r"\bI\{([^{}]*)\}", r"Integral(\1, (t[k], 0, 1))", text)
    return text


def claim(text):
    statement, *assume = spelled(text).split(";")
    return Notation(SYMBOLS).claim("test", statement, assume=assume)
