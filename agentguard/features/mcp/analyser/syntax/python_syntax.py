"""Parse Python, also where it uses syntax that is newer than the running interpreter."""

import ast
import re
import warnings
from functools import lru_cache

# Python 3.11 cannot parse `def f[T](` or `type X =`, which mean nothing at run time.
_TYPE_PARAMETERS = r"""(?mx)
    \b (?P<definition> (?:def|class) [ ] \w{1,99} ) \[ [^\n(]{1,200} \] (?= [(:] )
  | ^ type [ ] (?P<alias> \w{1,99} ) (?: \[ [^\n=]{1,200} \] )? (?P<equals> [ ]= )
"""
# The rest are verbose too. Every repeat is bounded and possessive, so that no file can make them slow.
_INNER_STRING = r"""
    " (?: [^"\\\n] | \\. ){0,200}+ "
  | ' (?: [^'\\\n] | \\. ){0,200}+ '
"""
_FIELD = rf"""
    \{{ (?: {_INNER_STRING}
          | [^{{}}"'\n]
          | \{{ [^{{}}\n]{{0,200}}+ \}}  # a nested field, as in a format
        ){{1,300}}+ \}}
"""
_F_STRING = rf"""(?x)
    (?<! [\w"'%-] ) (?i: r?fr? )
    (?P<quote> "{{3}} | '{{3}} | " | ' )
    (?: \\. | \{{\{{ | {_FIELD} | (?! (?P=quote) ) [^\\] ){{0,5000}}+
    (?P=quote)
"""


@lru_cache(maxsize=512)  # a commit and its parent share most files, and an outline needs the same tree
def parse(source: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the file's escape sequences, which are not our subject
        try:
            return _tree(source)
        except SyntaxError:
            older = re.sub(_TYPE_PARAMETERS, r"\g<definition>\g<alias>\g<equals>", source)
            return _tree(re.sub(_F_STRING, _with_plain_fields, older))


def _tree(source: str) -> ast.Module:
    """From 3.15, ast.parse follows PYTHONOPTIMIZE, and would drop the docstrings that describe tools."""
    tree = compile(source, "<source>", "exec", ast.PyCF_ONLY_AST, dont_inherit=True, optimize=0)
    assert isinstance(tree, ast.Module)
    return tree


def _with_plain_fields(f_string: re.Match[str]) -> str:
    """Before 3.12, a string inside a field cannot hold a backslash or use the quote of the f-string."""
    quote = "'" if f_string["quote"][0] == '"' else '"'

    def requoted(inner: re.Match[str]) -> str:
        return quote + re.sub(r"""\\.|["'#]""", " ", inner[0][1:-1]) + quote

    def plain(field: re.Match[str]) -> str:
        return re.sub(f"(?x){_INNER_STRING}", requoted, field[0])

    return re.sub(rf"(?x) \{{\{{ | {_FIELD}", plain, f_string[0])
