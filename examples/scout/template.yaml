name: scout
display_name: Scout
version: "1.0.0"
author: The agentguard project
tagline: Finds companies that just started needing what you sell
description: >
  Scout watches the web for companies that show a reason to buy, such as new funding or a first hire in a role you
  serve. It scores each one against your customer profile and leaves a short, sourced digest for a small sales team
  every weekday morning.

resources:
  cpu: "1"
  memory: 2g

capabilities:
  - lead-research
  - lead-scoring
  - daily-digest

use_cases:
  - Find logistics companies in Germany that raised money this month
  - Score example.com against our customer profile and show the evidence
  - Write today's digest of new leads

skills:
  - name: find-leads
    description: Search for companies that show a buying signal
  - name: qualify-lead
    description: Score one company against the customer profile
  - name: daily-digest
    description: Write the day's best new leads to a file

mcp_servers:
  - name: brave-search
    description: Web and news search

credentials:
  mcp_servers:
    brave-search:
      env_vars: [BRAVE_API_KEY]

schedules:
  - name: Morning digest
    cron: "30 7 * * mon-fri"
    timezone: Europe/Berlin
    message: /daily-digest
    description: Writes the five best new leads, with scores and sources, to digests/YYYY-MM-DD.json
    enabled: true

metrics:
  - name: qualified_leads
    type: gauge
    label: Qualified leads in the last digest
