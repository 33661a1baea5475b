"""The AI checks as data: what each asks, about which files, and the answers that come back."""

from agentguard.features.deep.questions import about_design, about_instructions, about_manifest, about_skills

QUESTIONS = {
    question.code: question
    for group in (about_manifest, about_instructions, about_skills, about_design)
    for question in group.QUESTIONS
}
SCHEDULE_FIT = QUESTIONS["X-007"]
