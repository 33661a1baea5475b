"""Questions that are asked of each skill or command in turn."""

from agentguard.base.model import INFO, SOFT
from agentguard.features.deep.questions import subjects
from agentguard.features.deep.questions.values import Question

QUESTIONS = (
    Question(
        "P-003",
        "skills.description.trigger",
        SOFT,
        subjects.self_invoking_skills,
        title="A skill's description says when to use it",
        why="Claude sees only the description when it decides whether to load a skill.",
        ask="From the `description` and any `when_to_use` in the frontmatter alone, would Claude pick this skill "
        "for the right requests and no others?",
        passes="It says what the skill does, and the occasion for it is stated or obvious.",
        fails="It is too vague to match a request, so broad that it matches most, or at odds with the body.",
        remedy="Say in the description what the skill does and which requests call for it.",
        claude_only=True,
    ),
    Question(
        "P-005",
        "skills.content.domain",
        SOFT,
        subjects.skills_and_purpose,
        title="Skills belong to the agent's field",
        why="General development routines are better shared through a plugin than copied into each agent.",
        ask="Does this skill serve the stated purpose of the agent?",
        passes="It does part of that job or looks after the agent's own data. Development routines pass when "
        "development is the job.",
        fails="It is a general routine, such as committing, reviewing or testing code, with nothing particular to "
        "this agent.",
        remedy="Move the skill to a shared plugin, or tailor it to this agent.",
        claude_only=True,
    ),
    Question(
        "P-007",
        "skills.unattended.errors",
        SOFT,
        subjects.unattended_skills,
        title="Unattended skills say what to do on failure",
        why="When nobody watches a run, a failure that is not reported goes unseen.",
        ask="This skill runs with nobody watching. Does it say what to do when a step fails?",
        passes="It has failures logged or reported somewhere that a person will look, with or without a retry.",
        fails="It covers only success, or has errors ignored without a trace.",
        remedy="Add what to do when a step fails: whether to retry, and where to report it.",
        omission=True,
        claude_only=True,
    ),
    Question(
        "P-008",
        "skills.unattended.input",
        SOFT,
        subjects.unattended_skills,
        title="Unattended skills need nobody present",
        why="A scheduled run that needs a person stops, or guesses.",
        ask="This skill runs with nobody watching. Can it finish with only its scheduled message, its files and "
        "its tools?",
        passes="Each input has a source or a default. Leaving a result for someone to review later is fine.",
        fails="A step needs a person during the run: an answer, a choice, a login, or an argument that the message "
        "does not give.",
        remedy="Give the step a default, or have it read its input from a file.",
        claude_only=True,
    ),
    Question(
        "P-009",
        "skills.layout.split",
        INFO,
        subjects.long_skills,
        title="Long skills keep reference material in other files",
        why="All of SKILL.md is loaded whenever the skill runs, and a companion file only when it is needed.",
        ask="Does this long SKILL.md hold bulk reference material that most runs do not need?",
        passes="It is mostly procedure, or its bulk material is already in files that it points to.",
        fails="A large part is look-up tables, API listings or worked examples. Quote the start of that part.",
        remedy="Move that part to reference.md or examples.md, and link to it.",
        claude_only=True,
    ),
    Question(
        "P-010",
        "skills.unattended.repeatable",
        SOFT,
        subjects.unattended_skills,
        title="Unattended skills are safe to run twice",
        why="Schedules are retried and also started by hand, so sooner or later a run is repeated.",
        ask="If this skill ran twice in a row, would the second run do no harm?",
        passes="It only reads, overwrites its own output, or checks for work already done; or it warns that it must "
        "not be repeated.",
        fails="A step would send, post, pay or append a second time, with no check and no warning.",
        remedy="Have the step skip work that is already done, or state that the skill must not be repeated.",
        claude_only=True,
    ),
    Question(
        "P-011",
        "skills.tools.scope",
        SOFT,
        subjects.skills_with_tools,
        title="allowed-tools grants no more than the skill needs",
        why="The tools listed there run without a prompt, also when the skill has been misled by what it read.",
        ask="Does `allowed-tools` grant a power to change things that the steps of this skill never use?",
        passes="Some step plausibly needs each tool that can write, delete, send or run commands. Spare read-only "
        "tools are fine.",
        fails="It grants Write, Edit, unrestricted Bash or the like, although no step needs it.",
        remedy="Remove the tools that no step uses, or narrow them, as in Bash(git log:*).",
        claude_only=True,
    ),
    Question(
        "P-012",
        "skills.output.defined",
        INFO,
        subjects.skills,
        title="Skills define their result",
        why="A result whose form is left open changes from run to run.",
        ask="Does this skill say what its result looks like, or how to tell that it is finished?",
        passes="It gives a format, template, example or completion checklist, or it is only guidance and has no "
        "result.",
        fails="It asks for a report, table or data and leaves both the form and the finish open.",
        remedy="Add a template of the output, or a checklist of what must be true at the end.",
        omission=True,
        claude_only=True,
    ),
)
