import pytest

from agentguard.engine.catalog import catalog

# Trinity's static checks. A star marks those for the Claude runtime only.
TRINITY = {
    "HARD": "F-001 F-002* S-001 S-002 S-003 S-004 S-005 S-009 T-001 T-002 T-003 T-004 T-005 T-017 C-001* K-001 K-002 "
    "G-001* P-006* D-003 DP-001 DP-002",
    "SOFT": "F-003 F-004 F-005 F-010 S-006 S-007 S-008 S-010 T-006 T-007 T-008 T-010 T-011 T-012 T-015 T-018 C-007* "
    "K-003 K-004 G-002 G-003 G-004 P-001* P-002* P-004* A-001 A-002 D-001 D-002 D-004 D-005 D-006 "
    "D-009 D-010 X-003* X-004 X-007* X-009 DP-003 DP-004",
    "INFO": "F-006 F-007 F-008* F-009* F-011 F-012 F-013 T-016* G-005 A-004 D-008 I-005 I-006* DP-005",
}
PREFIXES = ("F-", "S-", "T-", "C-", "K-", "G-", "P-", "A-", "D-", "X-", "I-", "DP-")


@pytest.mark.parametrize("severity", TRINITY)
def test_each_check_has_trinitys_severity_and_runtime(severity):
    checks = [it for it in catalog() if it.rule.kind == "static" and it.rule.code.startswith(PREFIXES)]
    marked = [it.rule.code + "*" * it.claude_only for it in checks if it.rule.severity.name == severity]
    assert marked == TRINITY[severity].split()
