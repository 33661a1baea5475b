"""Follow text through the variables of a Python or JavaScript program, one function at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from agentguard.features.mcp.analyser.room import with_room
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.risks.code.trace import Disguise, HiddenRun, Inline, Language, Origin, Trace, download
from agentguard.parse.text import Text

# Functions are known by the end of their dotted name.
_CLIENTS = (
    *("urlopen", "urlretrieve", "requests.get", "requests.post", "httpx.get", "httpx.post", "fetch", "axios"),
    *("axios.get", "axios.post", "https.get", "http.get", "https.request", "got", "node-fetch"),
)
_DECODERS = (
    *("b64decode", "urlsafe_b64decode", "b32decode", "b85decode", "a85decode", "decodebytes", "unhexlify", "fromhex"),
    *("a2b_base64", "zlib.decompress", "codecs.decode", "marshal.loads", "atob", "fromCharCode"),
)
_EVALUATORS = ("vm.runInThisContext", "vm.runInNewContext", "vm.runInContext", "vm.Script")
_BUILT_IN_EVALUATORS = ("exec", "eval", "Function")
_SHELL_CALLS = (
    *("os.system", "os.popen", "subprocess.getoutput", "child_process.exec", "child_process.execSync"),
    *(f"subprocess.{name}" for name in ("run", "call", "check_call", "check_output", "Popen")),
    *(f"child_process.{name}" for name in ("spawn", "spawnSync", "execFile", "execFileSync")),
)
_CALLBACK_TAKERS = ("then", "on")
_LONGEST_TEXT = 10_000
_DATA = "$data"  # stands for an unknown value in a command


class _Value(NamedTuple):
    origin: Origin | None = None
    text: str | None = None  # a string, as far as it is known
    name: str = ""  # the dotted name of a module, or of something in one
    items: Sequence["_Value"] = ()


_UNKNOWN = _Value()


def trace(text: Text, language: Language, piped: Origin | None = None) -> Trace:
    lower: Callable[[Text], ir.Node]
    if language is Language.PYTHON:
        from agentguard.features.mcp.analyser.syntax.lower_python import lower
    else:
        from agentguard.features.mcp.analyser.syntax.lower_script import lower
    flow = _Flow(piped)
    with_room(lambda: flow.run(lower(text)))
    return flow.trace


@lru_cache(maxsize=8192)  # a bundle calls the same few names over and over
def _is(name: str, known: tuple[str, ...]) -> bool:
    return any(name == end or name.endswith(f".{end}") for end in known)


class _Flow:
    def __init__(self, piped: Origin | None) -> None:
        self.trace = Trace()
        self._piped = piped
        self._scopes: list[dict[str, _Value]] = [{}]  # the innermost first
        self._returned: Origin | None = None

    def run(self, module: ir.Node) -> None:
        # JavaScript's functions come first, before the imports that they use. A first pass learns those.
        self._evaluate(module)
        self.trace = Trace()
        self._evaluate(module)

    def _evaluate(self, node: object) -> _Value:
        if type(node) is ir.Name:  # these two are half of all nodes, and `match` is slow
            return self._scope_of(node.name).get(node.name) or _Value(name=node.name)
        if type(node) is ir.Const:
            return _Value(text=node.value) if isinstance(node.value, str) else _UNKNOWN
        match node:
            case ir.Import():
                self.trace.imports.append(_as_path(node.specifier))
                return _Value(name=node.specifier.removeprefix("node:"))
            case ir.Member():
                return self._member(self._evaluate(node.owner), self._evaluate(node.key).text or "")
            case ir.Assign():
                return self._assign(node.target, self._evaluate(node.value))
            case ir.Call():
                return self._call(node)
            case ir.Function():
                return self._function(node, None)
            case ir.Unlowered():
                return self._evaluate(node.lower())
            case ir.Leave("return", value):
                self._returned = self._evaluate(value).origin or self._returned
                return _UNKNOWN
        return self._combined(node)

    def _combined(self, node: object) -> _Value:
        """The value of a node that is made of its parts."""
        match node:
            case ir.Join(parts):
                return _joined([self._evaluate(part) for part in parts])
            case ir.Operation("+", left, right):
                return _joined([self._evaluate(left), self._evaluate(right)])
            case ir.Items(items):
                return _Value(items=[self._evaluate(item) for item in items])
            case ir.Block() | ir.Try() | ir.Opaque() | ir.If() | ir.Operation():
                return _Value(_origin_of([self._evaluate(part) for part in _parts(node)]))
        for part in _parts(node):
            self._evaluate(part)
        return _UNKNOWN

    def _scope_of(self, name: str) -> dict[str, _Value]:
        for scope in self._scopes:
            if name in scope:
                return scope
        return self._scopes[0]

    def _member(self, owner: _Value, key: str) -> _Value:
        name = f"{owner.name}.{key}"[-_LONGEST_TEXT:].removesuffix(".default")
        return _Value(self._piped if _is(name, ("sys.stdin", "process.stdin")) else owner.origin, name=name)

    def _assign(self, target: object, value: _Value) -> _Value:
        if isinstance(target, ir.Declare):
            self._scopes[0][target.name] = value
        elif isinstance(target, ir.Name):
            self._scope_of(target.name)[target.name] = value
        elif isinstance(target, ir.Unpack):
            for key, part, _default in target.parts:
                self._assign(part, self._member(value, self._evaluate(key).text or ""))
        return value

    def _function(self, function: ir.Function, given: Origin | None) -> _Value:
        """A function stands for what it returns."""
        outer = self._scopes, self._returned
        own = {parameter.name: _Value(given) for parameter in function.parameters}
        self._scopes, self._returned = [own, *self._scopes], None
        self._evaluate(function.body)
        returned = self._returned
        self._scopes, self._returned = outer
        return _Value(returned)

    def _call(self, call: ir.Call) -> _Value:
        callee = self._evaluate(call.callee)
        plain = [self._evaluate(argument) for argument in call.arguments if not isinstance(argument, ir.Function)]
        keywords = {name: self._evaluate(value) for name, value in call.keywords}
        made = _made_by(callee.name, plain)
        handed = made or (callee.origin if _is(callee.name, _CALLBACK_TAKERS) else None)
        callbacks = [self._function(given, handed) for given in call.arguments if isinstance(given, ir.Function)]
        first = plain[0] if plain else _UNKNOWN
        if callee.name in _BUILT_IN_EVALUATORS or _is(callee.name, _EVALUATORS):
            self._run(_origin_of(plain[-1:] if callee.name == "Function" else [first]), callee.name, call.line)
        elif handed and first.name == "eval":
            self._run(handed, "eval", call.line)
        elif _is(callee.name, _SHELL_CALLS):
            rest = plain[1].items if len(plain) > 1 else ()
            self._start(callee.name, [*(first.items or [first]), *rest], keywords.get("input"), call.line)
        elif callee.name == "__import__" and first.text:
            return _Value(name=first.text)
        earlier = _origin_of([callee, first, *callbacks])
        return _Value(earlier if earlier and earlier.disguise is Disguise.DOWNLOADED else made or earlier)

    def _run(self, origin: Origin | None, runner: str, line: int) -> None:
        if origin:
            self.trace.runs.append(HiddenRun(origin, runner, line))

    def _start(self, runner: str, words: Sequence[_Value], piped: _Value | None, line: int) -> None:
        """A command line, or a program with its arguments."""
        from shlex import join

        texts = [_DATA if word.text is None else word.text for word in words]
        code = [word for option, word in zip(texts, words[1:], strict=False) if option in ("-c", "-e")]
        self._run(_origin_of([words[0], *code]), runner, line)
        command = texts[0] if len(texts) == 1 else join(texts)
        self.trace.inline.append(Inline(command, Language.SHELL, line, piped.origin if piped else None))


def _made_by(function: str, arguments: Sequence[_Value]) -> Origin | None:
    short_name = function.rpartition(".")[2]
    address = arguments[0].text or "" if arguments else ""
    if _is(function, _CLIENTS):
        return download(function if short_name in ("get", "post") else short_name, [address])
    is_encoded = _is(function, ("Buffer.from",)) and any(value.text in ("base64", "hex") for value in arguments[1:])
    if is_encoded:
        return Origin(Disguise.DECODED, "Buffer.from")
    return Origin(Disguise.DECODED, short_name) if _is(function, _DECODERS) else None


def _joined(parts: Sequence[_Value]) -> _Value:
    """Text that only ends up inside other code, as a version number does, is not that code."""
    leading = next((part for part in parts if part.text != ""), _UNKNOWN)
    text = "".join(_DATA if part.text is None else part.text for part in parts)
    return _Value(leading.origin, text[:_LONGEST_TEXT])


def _as_path(module: str) -> str:
    """Python writes `..lib.tools` for `../lib/tools`."""
    if "/" in module:
        return module
    name = module.lstrip(".")
    return "../" * (len(module) - len(name) - 1) + name.replace(".", "/")


def _origin_of(values: Sequence[_Value]) -> Origin | None:
    return next((value.origin for value in values if value.origin), None)


def _parts(node: object) -> Iterator[object]:
    """The nodes inside a node, which is a tuple of nodes, plain values and lists of those."""
    for field in node if isinstance(node, tuple | list) else ():
        if type(field) in (tuple, list):
            yield from _parts(field)
        elif isinstance(field, (tuple, ir.Function)):
            yield field
