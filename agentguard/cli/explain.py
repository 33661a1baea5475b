"""Say why a rule exists and how to satisfy it."""

import argparse
import textwrap

from agentguard.errors import UsageError
from agentguard.model import HARD, INFO, SOFT
from agentguard.rules import catalog
from agentguard.wording import suggestion

EXAMPLE = "agentguard explain S-003"
_EFFECTS = {HARD: "blocks a commit", SOFT: "warns", INFO: "shown by `check` only"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", metavar="CODE", help="a rule's code or dotted id")


def run(args: argparse.Namespace) -> int:
    rules = [check.rule for check in catalog()]
    if args.code.upper().startswith("DR-"):
        from agentguard.live import doctor

        rules += [check.rule for check in doctor.catalog()]
    rule = next((rule for rule in rules if args.code.lower() in (rule.code.lower(), rule.id)), None)
    if rule is None:
        hint = suggestion(args.code, [rule.code for rule in rules]) or "; `agentguard rules` lists them"
        raise UsageError(f"no rule has the code {args.code}{hint}")
    effect = "run by `agentguard doctor`" if rule.code.startswith("DR-") else _EFFECTS[rule.severity]
    runs = ", runs with --deep" if rule.kind == "ai" else ""
    print(f"{rule.code}: {rule.title}\n{rule.severity.name} ({effect}{runs}), {rule.id}")
    for paragraph in (*rule.explanation.split("\n\n"), f"Remedy: {rule.remedy}"):
        print(f"\n{textwrap.fill(paragraph, 100, break_on_hyphens=False, break_long_words=False)}")
    return 0
