"""Questions that are asked of each skill, command or subagent in turn."""

from agentguard.base.model import INFO, SOFT
from agentguard.features.deep.questions import skill_subjects
from agentguard.features.deep.questions.values import Question

QUESTIONS = (
    Question(
        "P-003",
        "skills.description.trigger",
        SOFT,
        skill_subjects.picked_by_description,
        title="A skill's or subagent's description says what it is for",
        why="Claude sees only the name and description when it decides whether to load a skill or call a subagent.",
        ask="From the name, `description` and any `when_to_use` in the frontmatter, could Claude tell which requests "
        "this skill or subagent is for?",
        passes="They name the task or its subject. That is enough: no `Use when` clause or list of triggers is needed.",
        fails="They name no task, as `Helps with things` does, or claim nearly every request, or promise something "
        "that the body does not do.",
        remedy="Say in the description what it does and which requests call for it.",
        omission=True,
        claude_only=True,
    ),
    Question(
        "P-005",
        "skills.content.domain",
        SOFT,
        skill_subjects.with_purpose,
        title="Skills belong to the agent's field",
        why="General development routines are better shared through a plugin than copied into each agent.",
        ask="Does this skill, command or subagent serve the stated purpose of the agent?",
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
        skill_subjects.unattended,
        title="Unattended skills say what to do on failure",
        why="When nobody watches a run, a failure that is not reported goes unseen.",
        ask="This skill runs with nobody watching. Does it, or a file that it links to, say what to do when a step "
        "fails?",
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
        skill_subjects.unattended,
        title="Unattended skills need nobody present",
        why="A scheduled run that needs a person stops, or guesses.",
        ask="This skill runs with nobody watching. Can it finish with only its scheduled message, its files and "
        "its tools?",
        passes="Each input has a source or a default. Leaving a result for someone to review later is fine.",
        fails="A step needs a person during the run: an answer, a choice, a login, or an argument that the message "
        "does not give.",
        remedy="Give the step a default, or have it read its input from a file.",
        omission=True,
        claude_only=True,
    ),
    Question(
        "P-009",
        "skills.layout.split",
        INFO,
        skill_subjects.long_skills,
        title="Long skills keep reference material in other files",
        why="All of SKILL.md is loaded whenever the skill runs, and a companion file only when it is needed.",
        ask="Does this SKILL.md hold 100 lines or more of reference material that most runs do not need?",
        passes="It does not. Steps, rules, and the commands and output templates that the steps use are not reference "
        "material, however long they are.",
        fails="Look-up tables, API listings or worked examples that most runs skip fill 100 lines or more. Quote the "
        "start of the longest such part.",
        remedy="Move that part to reference.md or examples.md, and link to it.",
        claude_only=True,
    ),
    Question(
        "P-010",
        "skills.unattended.repeatable",
        SOFT,
        skill_subjects.unattended,
        title="Unattended skills are safe to run twice",
        why="Schedules are retried and also started by hand, so sooner or later a run is repeated.",
        ask="If this skill ran twice in a row, or as often as its schedule says, would the later runs do no harm?",
        passes="It only reads, overwrites its own output, or checks for work already done; or it warns that it must "
        "not be repeated.",
        fails="A step would send, post, pay or append a second time, with no check and no warning.",
        remedy="Have the step skip work that is already done, or state that the skill must not be repeated.",
        omission=True,
        claude_only=True,
    ),
    Question(
        "P-011",
        "skills.tools.scope",
        SOFT,
        skill_subjects.with_tool_lists,
        title="A skill or subagent is granted no more tools than it needs",
        why="A skill's allowed-tools run without a prompt, and a subagent can use all of its tools, also after being "
        "misled by what it read.",
        ask="Does `allowed-tools`, or a subagent's `tools`, grant a power to change things that neither its steps nor "
        "its linked files use?",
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
        skill_subjects.with_links,
        title="Skills and subagents define their result",
        why="A result whose form is left open changes from run to run.",
        ask="Does this skill, command or subagent, or a file that it links to, say what its result looks like, or how "
        "to tell that it is finished?",
        passes="It gives a format, template, example or completion checklist, or it is only guidance and has no "
        "result.",
        fails="It asks for a report, table or data and leaves both the form and the finish open.",
        remedy="Add a template of the output, or a checklist of what must be true at the end.",
        omission=True,
        claude_only=True,
    ),
    Question(
        "X-007",
        "consistency.schedule.target",
        SOFT,
        skill_subjects.scheduled,
        title="The command that a schedule runs fits it",
        why="A schedule that was copied and only partly edited runs the wrong task, and nobody is there to notice.",
        ask="Does this skill do what each of these schedules, by its name, description and message, is meant to do?",
        passes="It does that job or one that includes it, or the schedule states no intent. The cron expression "
        "(minute, hour, day, month, weekday) need only be plausible for the job.",
        fails="A schedule promises work that the skill does not do, or its cron expression plainly contradicts how "
        "often the schedule or the skill says that it runs. Quote the schedule.",
        remedy="Point the schedule at the skill that does this job, or correct its description or cron expression.",
        claude_only=True,
    ),
)
