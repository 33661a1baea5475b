"""Credential formats. A keyword is the literal, lower-case start of what its pattern matches."""

from typing import NamedTuple


class Format(NamedTuple):
    kind: str
    name: str
    keywords: tuple[str, ...]
    pattern: str


FORMATS = (
    Format("anthropic-key", "Anthropic key", ("sk-ant-",), r"sk-ant-[a-z]{2,8}\d\d-[\w-]{40,200}"),
    Format("openai-key", "OpenAI key", ("sk-",), r"sk-(?:(?:proj|svcacct|admin)-[\w-]{40,250}|[A-Za-z0-9]{32,64})"),
    Format("github-token", "GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{36,80}"),
    Format("github-token", "GitHub token", ("github_pat_",), r"github_pat_\w{60,100}"),
    Format("slack-token", "Slack token", ("xoxb-", "xoxp-"), r"xox[bp]-\d{8,14}-[A-Za-z0-9-]{20,100}"),
    Format("google-api-key", "Google API key", ("aiza",), r"AIza[\w-]{35}"),
    Format("aws-access-key", "AWS access key", ("akia",), r"AKIA[A-Z2-7]{16}"),
    Format(
        "private-key",
        "private key",
        ("-----begin ",),
        r"-----BEGIN [A-Z ]{0,12}PRIVATE KEY-----(?:\s|\\[rn]){1,40}[A-Za-z0-9+/]{60,80}",
    ),
)
