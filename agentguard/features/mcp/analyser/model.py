"""An MCP server as the rules see it, whatever its language. None always means "cannot be told from the source"."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentguard.base.model import Location

# With any of these, an array's schema says what its items are.
ITEM_KEYWORDS = ("items", "prefixItems", "$ref", "anyOf", "oneOf", "allOf")


class Sdk(NamedTuple):
    """What a framework does for its servers unasked."""

    name: str
    is_python: bool = False
    checks_arguments: bool = True
    catches_errors: bool = True  # a handler's exception reaches the model as an `isError` result
    wraps_results: bool = True
    takes_version: bool = True
    hides_errors: bool = False  # the text of an ordinary exception is withheld
    lifts_docstrings: bool = False  # a docstring's `Args:` become the arguments' descriptions
    confines_templates: bool = False
    is_hand_written: bool = False


class Step(NamedTuple):
    name: str
    at: Location


class Flow(NamedTuple):
    """An argument's way to a dangerous call."""

    hazard: str
    argument: str
    sink: str
    at: Location
    trail: Sequence[Step]
    weakness: str = ""  # what is wrong with its guard, if it has one
    doubt: str = ""  # why it may be harmless

    @property
    def is_sure(self) -> bool:
        return not (self.weakness or self.doubt)


class Output(NamedTuple):
    """A call that writes to stdout."""

    at: Location
    call: str


class Behaviour(NamedTuple):
    """What a handler does."""

    flows: Sequence[Flow] = ()
    wrong_result: str = ""  # what it returns, if that is visibly not what the protocol asks for
    uncaught: Location | None = None  # a call that can fail, outside any `try`
    validates: bool | None = None
    prints: Sequence[Location] = ()


class Schema(NamedTuple):
    is_absent: bool = False
    root_type: str = "object"
    has_parameters: bool = False
    undeclared: Sequence[str] = ()  # required, or read by the handler, but not among the properties
    untyped: Sequence[str] = ()
    takes_any_keywords: bool = False
    bare_arrays: Sequence[str] = ()  # arrays with no `items`


class Tool(NamedTuple):
    name: str
    at: Location
    description: str | None
    schema: Schema | None
    behaviour: Behaviour | None
    is_named: bool = True  # otherwise `name` only says where it is
    argument_descriptions: Mapping[str, str] = {}  # a nested field is named `outer.inner`


class Resource(NamedTuple):
    name: str
    at: Location
    description: str | None
    uri: str | None
    is_template: bool
    mime_type: str | None
    behaviour: Behaviour | None = None
    parameters: Mapping[str, bool] | None = None  # a Python function's, and whether each is required
    default_misfits: str = ""  # what it returns, if the default text/plain does not describe that


class Prompt(NamedTuple):
    name: str
    at: Location
    description: str | None
    arguments: Mapping[str, str | None] | None  # their descriptions
    behaviour: Behaviour | None = None
    only_in_docstring: Sequence[str] = ()


class Gap(NamedTuple):
    """Something that could not be analysed."""

    at: Location
    cause: str
    is_probe: bool = False  # the server was to be started, and did not run


class Listing(NamedTuple):
    """What a running server said of itself. Items are as they came over the wire."""

    failure: str = ""  # why it said nothing
    is_running: bool = True
    name: str = ""
    version: str = ""
    handshake: str = "initialize"
    items: Mapping[str, Sequence[Mapping[str, object]]] = {}  # by primitive, for those that it advertises
    noise: int = 0  # lines on stdout that were not protocol messages


class Server(NamedTuple):
    at: Location
    sdk: Sdk
    name: str | None
    version: str | None
    tools: Sequence[Tool] = ()
    resources: Sequence[Resource] = ()
    prompts: Sequence[Prompt] = ()
    unlisted: frozenset[str] = frozenset()  # the primitives of which there may be more than were found
    undeclared: frozenset[str] | None = frozenset()  # the primitives that it handles and its capabilities omit
    transports: frozenset[str] = frozenset()
    files: Sequence[str] = ()
    gaps: Sequence[Gap] = ()
    handshakes: frozenset[str] = frozenset({"initialize"})
    listing: Listing | None = None  # set by a probe
    instructions: str | None = ""
    startup_output: Sequence[Output] = ()
    # Only a hand-written server can lack these.
    speaks_json_rpc: bool = True
    survives_errors: bool = True
    is_as_before: bool = False  # the commit has moved some of its lines, and changed nothing that was analysed

    @property
    def items(self) -> list[Tool | Resource | Prompt]:
        return [*self.tools, *self.resources, *self.prompts]

    def is_written_like(self, path: str) -> bool:
        return path.endswith(".py") == self.sdk.is_python
