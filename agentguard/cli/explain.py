"""Say why a rule exists and how to satisfy it."""

import argparse
import textwrap

from agentguard.base.errors import UsageError
from agentguard.base.model import HARD, INFO, SOFT, Rule
from agentguard.base.wording import suggestion
from agentguard.engine.catalog import catalog
from agentguard.features.doctor import run as doctor
from agentguard.features.doctor.service_manifest import KINDS

EXAMPLE = "agentguard explain S-003"
_EFFECTS = {HARD: "blocks a commit", SOFT: "warns", INFO: "shown by `check` only"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", metavar="CODE", help="a rule's code or dotted id")


def run(args: argparse.Namespace) -> int:
    rule = _rule_named(args.code)
    effect = "run by `agentguard doctor`" if rule.code.startswith("DR-") else _EFFECTS[rule.severity]
    runs = ", runs with --deep" if rule.kind == "ai" else ""
    print(f"{rule.code}: {rule.title}\n{rule.severity.name} ({effect}{runs}), {rule.id}")
    for paragraph in (*rule.explanation.split("\n\n"), f"Remedy: {rule.remedy}"):
        print(f"\n{textwrap.fill(paragraph, 100, break_on_hyphens=False, break_long_words=False)}")
    return 0


def _rule_named(name: str) -> Rule:
    rules = [check.rule for check in (*catalog(), *doctor.catalog())]
    kind, *rest = name.lower().split(".")
    # The doctor reports `backend.api.health` for the rule `service.name.health`.
    general = f"service.name.{rest[-1]}" if kind in KINDS and rest else ""
    for rule in rules:
        if name.lower() in (rule.code.lower(), rule.id) or rule.id == general:
            return rule
    hint = suggestion(name, [rule.code for rule in rules]) or "; `agentguard rules` lists them"
    raise UsageError(f"no rule has the code {name}{hint}")
