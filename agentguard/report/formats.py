"""Report to text. Each format is a module with a function `render(report)`, loaded when it is asked for."""

from importlib import import_module

from agentguard.base.model import Report

FORMATS = {
    "text": "text",
    "json": "doctor_json",
    "markdown": "markdown",
    "github": "github",
    "sarif": "sarif",
    "html": "page",
}


def render(report: Report, form: str) -> str:
    rendered: str = import_module(f"{__package__}.{FORMATS[form]}").render(report)
    return rendered
