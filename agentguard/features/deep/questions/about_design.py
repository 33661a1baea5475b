"""Questions about the agent as a whole: whether its files agree, and whether others can build on it."""

from agentguard.base.model import SOFT
from agentguard.features.deep.questions import skill_subjects, subjects
from agentguard.features.deep.questions.values import Question

QUESTIONS = (
    Question(
        "A-003",
        "autonomy.model.clear",
        SOFT,
        subjects.instructions_and_schedules,
        title="It is clear when the agent works alone",
        why="An agent that cannot tell whether someone is present waits when it should act, or acts when it "
        "should ask.",
        ask="Is it clear whether this agent works with a person, alone, or in separate modes for each?",
        passes="It is plainly interactive or plainly autonomous, or it says which behaviour goes with which mode.",
        fails="The files assume both for the same work, as when a task is scheduled but every action must first be "
        "confirmed.",
        remedy="Say which tasks run unattended, and what the agent does there in place of asking.",
        omission=True,
    ),
    Question(
        "X-002",
        "consistency.instructions.identity",
        SOFT,
        subjects.instructions_and_promises,
        title="CLAUDE.md and template.yaml describe the same agent",
        why="Users choose by template.yaml, but get what CLAUDE.md describes.",
        ask="Is the agent of the instructions the one that the description and use cases in template.yaml promise?",
        passes="The job is the same, even if one file has more detail.",
        fails="They describe different jobs, or the instructions rule out something that template.yaml promises.",
        remedy="Bring the outdated file into line with the other.",
        claude_only=True,
    ),
    Question(
        "X-005",
        "consistency.credentials.documented",
        SOFT,
        subjects.instructions_and_variables,
        title="The services in CLAUDE.md have credentials in .env.example",
        why="An operator supplies only the credentials that .env.example lists.",
        ask="Does .env.example have a variable for each service that the instructions have the agent sign in to?",
        passes="It has, under the same names where the instructions give any. Public services, Claude and Trinity "
        "need none, and spare variables are fine.",
        fails="The instructions rely on a variable or an authenticated service that .env.example lacks.",
        remedy="Add the variable to .env.example, or remove the service from CLAUDE.md.",
        omission=True,
        claude_only=True,
    ),
    Question(
        "I-001",
        "composability.reply.format",
        SOFT,
        subjects.interface,
        title="An agent that others call documents its replies",
        why="A calling agent cannot rely on a reply whose form is not stated.",
        ask="If other agents are meant to call this one, as a worker or specialist, through Trinity's MCP server "
        "or by agent permissions, is the form of its replies documented?",
        passes="A format, schema or example of the reply is given, or nothing suggests that other agents call it.",
        fails="Other agents call it, and the files say what it does but not what it returns.",
        remedy="Document the reply, with its fields and an example.",
        omission=True,
    ),
    Question(
        "I-002",
        "composability.schedule.output",
        SOFT,
        skill_subjects.unattended_tasks,
        title="Unattended tasks leave output that others can use",
        why="What exists only in a chat reply cannot be picked up by another agent or program.",
        ask="Does the unattended work leave its result somewhere besides the chat reply? Judge the skill or, where "
        "there is none, the messages of the schedules.",
        passes="The result goes to a file, shared folder, database or other system, or the task is upkeep with no "
        "result.",
        fails="The task produces findings or data, and only says them in its reply.",
        remedy="Have the task write its result to a known path, as JSON, CSV or Markdown.",
        omission=True,
    ),
    Question(
        "I-003",
        "composability.data.schema",
        SOFT,
        subjects.interface,
        title="Data made for others has a documented format",
        why="A consumer breaks when the shape of its input drifts, and an undocumented shape does.",
        ask="If this agent makes reports or data for other agents or systems to consume, is their format documented?",
        passes="Fields, a template, an example or a schema file are given, or it makes nothing for such consumers.",
        fails="It hands data on, and neither the files nor a schema file say what the data holds.",
        remedy="Describe the fields in CLAUDE.md, or add a schema under schemas/.",
        omission=True,
    ),
    Question(
        "I-004",
        "composability.interface.declared",
        SOFT,
        subjects.interface,
        title="The agent says what goes in and what comes out",
        why="To use an agent as a part, a caller needs its inputs and outputs as well as its purpose.",
        ask="Could a caller learn from these files what to send this agent and what will come back?",
        passes="Both the expected input and the resulting output are described, under any heading.",
        fails="Only the purpose or the inner workings are described, or just one of input and output.",
        remedy="Add a section that states what a request must contain and what the caller gets back.",
        omission=True,
    ),
)
