"""Questions about what template.yaml declares."""

from agentguard.base.model import INFO, SOFT
from agentguard.features.deep.questions import subjects
from agentguard.features.deep.questions.values import Question

QUESTIONS = (
    Question(
        "T-009",
        "template.description.substance",
        SOFT,
        subjects.manifest_fields("description"),
        title="The description says what the agent does",
        why="People choose a template from the gallery by its description.",
        ask="Would a stranger learn from `description` what work this agent does?",
        passes="It names a task or a field of work, so that a reader can tell whether they need the agent. One "
        "sentence or a fragment is enough, and it need not name an audience.",
        fails="It names no task and no field, or only one so wide that it would fit most agents, as `Helps with "
        "business` does.",
        remedy="Say what the agent takes in and what it delivers, and for whom.",
        omission=True,
    ),
    Question(
        "T-013",
        "template.use-cases.realism",
        SOFT,
        subjects.manifest_fields("use_cases"),
        title="Use cases read like real requests",
        why="Use cases are offered to new users as their first prompts, so each has to work when sent as it stands.",
        ask="Could a user send each entry of `use_cases` to the agent as a request?",
        passes="Each entry asks for a definite task, even if it has a blank such as [topic] to fill in.",
        fails="An entry is a feature name or a slogan, such as `Powerful insights`, with no task in it.",
        remedy="Rewrite the entry as something that a user would type.",
    ),
    Question(
        "T-014",
        "template.tagline.value",
        SOFT,
        subjects.manifest_fields("tagline"),
        title="The tagline is short and sets the agent apart",
        why="The tagline is the one line by which a template is told from its neighbours.",
        ask="Does `tagline` say briefly what is particular to this agent?",
        passes="It names the agent's field or benefit, in about 60 characters or fewer.",
        fails="It could label any agent, as `Your smart helper` could, or it runs well past 60 characters.",
        remedy="Name the agent's field or benefit in at most 60 characters.",
    ),
    Question(
        "K-005",
        "credentials.names.convention",
        SOFT,
        subjects.credential_names,
        title="Credential variables are named SERVICE_FIELD",
        why="An operator who fills in credentials for several services has only the names to go by.",
        ask="Does the name of each variable that holds a credential say which service it belongs to?",
        passes="Each credential name has a service and a field, as STRIPE_SECRET_KEY has. Settings that are not "
        "credentials, such as LOG_LEVEL, and names that a well-known tool fixes, such as DATABASE_URL, are "
        "fine.",
        fails="A credential has a name with no service in it, such as TOKEN, MY_KEY or API_KEY_2.",
        remedy="Put the service first in the name, in every file that uses it.",
        fault="generic name {}",
    ),
    Question(
        "A-005",
        "autonomy.schedule.outcome",
        INFO,
        subjects.manifest_fields("schedules"),
        title="Scheduled tasks say what they should produce",
        why="Nobody is there to clarify a scheduled prompt, so a vague one gives a different result each time.",
        ask="Does each entry of `schedules`, by its message or description, make clear what the run should produce?",
        passes="Each names a result, such as a report or an updated file, or runs a slash command whose name does.",
        fails="An entry leaves the result open, as `Check on things` does.",
        remedy="Say in the message what the run delivers, and in what form.",
        omission=True,
    ),
    Question(
        "D-007",
        "dashboard.metrics.meaning",
        SOFT,
        subjects.metrics_and_purpose,
        title="Metrics measure the agent's real work",
        why="A count of activity does not tell an operator whether the agent is doing its job.",
        ask="Does any entry of `metrics` tell an operator something about this agent's particular job?",
        passes="At least one counts or measures something in the agent's field, such as its results, its backlog or "
        "the things that it looks after. General metrics beside it are fine.",
        fails="Every one is bare activity that any agent has, such as messages, runs or uptime.",
        remedy="Add a measure of the outcome that the agent exists for.",
        omission=True,
    ),
    Question(
        "X-001",
        "consistency.manifest.identity",
        SOFT,
        subjects.manifest_fields("name", "description", optional=("display_name",)),
        title="The name and description are of one agent",
        why="Fields that disagree are the usual trace of a template that was copied and only partly edited.",
        ask="Do `name`, `description` and, if present, `display_name` belong to the same agent?",
        passes="They agree, or the name is a personal name or brand that implies no other job.",
        fails="One of them points to a different job or a different agent than the others do.",
        remedy="Edit the field that was left over from another agent.",
    ),
    Question(
        "X-006",
        "consistency.use-cases.tools",
        INFO,
        subjects.use_cases_and_tools,
        title="The use cases can be done with the agent's tools",
        why="A use case that needs a missing integration fails the first time that someone tries it.",
        ask="Can each entry of `use_cases` be done with what this agent has? Every agent can read and write "
        "files, run shell commands, and search and fetch the public web.",
        passes="Each needs only those abilities, or a server, credential, skill or script that the files mention.",
        fails="An entry needs a private system, such as a mailbox or a CRM, to which nothing gives access.",
        remedy="Add the integration, or drop the use case.",
    ),
    Question(
        "X-008",
        "consistency.resources.workload",
        INFO,
        subjects.manifest_fields("resources", "description", optional=("use_cases",)),
        title="CPU and memory suit the work",
        why="Too little memory gets the container killed, and too much is withheld from other agents.",
        ask="Is `resources` grossly out of line with the work described? The language model runs elsewhere and "
        "needs none of it.",
        passes="The amounts are plausible. 1 to 4 CPUs with 2g to 8g suit nearly any agent.",
        fails="Heavy local work, such as video encoding, has 1g or less, or light text work has 8 or more CPUs or "
        "16g or more.",
        remedy="Size `resources` for the work that runs inside the container.",
    ),
)
