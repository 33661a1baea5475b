"""A skill and a contract to vary."""

SKILL = "---\nname: report\ndescription: Writes a report.\n---\n\n# Report\n"
BODIES = {
    "Purpose": "Shows where the space went.",
    "Interface": "A folder goes in, and a table comes out.",
    "Procedure": "1. Measure each folder.",
    "Acceptance": "- [ ] Every folder has a row.\n- [ ] The total equals the sum of the rows.",
    "Guards": "- Never deletes a file.",
    "Honest limits": "It cannot read folders that belong to other users, and says so.",
}
ACCEPTANCE_LINE = 17  # of the first item


def spec(heading="## {number}. {name}", **changed):
    """A section set to None is left out. `limits` is Honest limits."""
    bodies = BODIES | {{"limits": "Honest limits"}.get(key, key.title()): body for key, body in changed.items()}
    sections = [
        f"{heading.format(number=number, name=name)}\n\n{body}\n"
        for number, (name, body) in enumerate(bodies.items(), 1)
        if body is not None
    ]
    return "\n".join(["# SPEC: report\n", *sections])


def skill(contract=None):
    return {"SKILL.md": SKILL, "SPEC.md": contract or spec()}
