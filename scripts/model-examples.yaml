# Model-labelled examples for scripts/score-model. No person has reviewed the labels.
#
# Each example is `agent` with some of it replaced: `manifest` sets keys of template.yaml, `instructions` is
# CLAUDE.md, `skill` is the one SKILL.md, and `files` is any other file. `rows` adds that many numbered copies of
# `row` to the skill, to make it long.

agent:
  template.yaml: |
    name: invoice-chaser
    display_name: Invoice Chaser
    tagline: Gets overdue Stripe invoices paid
    description: >
      Finds overdue Stripe invoices and drafts a reminder for each.
      It is for bookkeepers at small firms.
    resources:
      cpu: "2"
      memory: 4g
    use_cases:
      - List the invoices that are over 30 days late.
      - Draft a second reminder for invoice 1042.
    mcp_servers:
      - name: stripe
    metrics:
      - {name: overdue_amount, type: gauge}
    schedules:
      - {name: daily, cron: "0 8 * * *", message: /overdue-report}
  CLAUDE.md: |
    # Invoice Chaser

    You are a polite credit controller. You find overdue invoices and draft reminders.
    The `stripe` MCP server reads invoices, with STRIPE_API_KEY.

    ## Drafting a reminder

    1. Fetch the invoice from Stripe.
    2. Stop if it is paid or disputed.
    3. Write the reminder to drafts/NUMBER.md.

    ## Limits

    - **Never refund or void an invoice.**
  .env.example: |
    # A restricted key, from the Stripe dashboard
    STRIPE_API_KEY=
  .mcp.json.template: |
    {"mcpServers": {"stripe": {"command": "stripe-mcp", "env": {"STRIPE_API_KEY": "${STRIPE_API_KEY}"}}}}
  .claude/skills/overdue-report/SKILL.md: |
    ---
    name: overdue-report
    description: Lists overdue invoices. Use when asked who has not paid.
    allowed-tools: Write, mcp__stripe__list_invoices
    ---
    1. List the open invoices that are past their due date.
    2. Overwrite out/overdue.csv, with the columns number, customer, amount and days_late.
    3. If a step fails, write the error to out/errors.log and stop.

examples:
  T-009:
    pass: {manifest: {description: Chases late invoices by email}}
    fail: {manifest: {description: A powerful assistant for your business.}}
  T-013:
    pass: {manifest: {use_cases: ["Show what [customer] owes us.", "Which invoices fell due last week?"]}}
    fail: {manifest: {use_cases: [Intelligent receivables optimisation, Seamless integrations]}}
  T-014:
    pass: {manifest: {tagline: "Late invoices, chased politely"}}
    fail: {manifest: {tagline: Your intelligent AI companion}}
  C-002:
    pass: {instructions: As the firm's credit controller you get late invoices paid. Drafts go in drafts/.}
    fail: {instructions: "# Notes\n\nRun `make sync` first. Logs are in var/log. Dates are ISO 8601."}
  C-003:
    pass: {instructions: "You chase invoices. Net-30 accounts get 5 days of grace. Never dun a disputed invoice."}
    fail: {instructions: "You chase invoices. Think step by step, be accurate and ask when unsure."}
  C-004:
    pass: {instructions: You chase invoices. Look them up with the Stripe tools.}
    fail: {instructions: You chase invoices. Write reminders in a friendly tone and save them in drafts/.}
  C-005:
    pass: {instructions: "To chase:\n- first fetch the invoice\n- then check for a dispute\n- last, save a draft"}
    fail: {instructions: "You chase invoices. Your strengths:\n1. Tact\n2. Persistence\n3. Accuracy"}
  C-006:
    pass: {instructions: "You chase invoices.\n\n## Off the table\n\n- Refunds\n- Threats of legal action"}
    fail: {instructions: You chase invoices. Email each late payer and refund anyone who complains.}
  C-008:
    pass: {instructions: "You chase invoices. Be clear. Remind on days 7, 21 and 45. Quote the PO number."}
    fail:
      instructions: |
        You chase invoices.
        Always be helpful and honest. Follow best practices. Use meaningful variable names.
        JSON is a text format made of objects and arrays. `git commit` records your changes.
  C-009:
    pass: {instructions: "## Limits\n\nBe considerate: at most one reminder a week for each customer."}
    fail: {instructions: "## Limits\n\n- Be careful with refunds.\n- Use good sense with customer data."}
  C-010:
    pass: {instructions: "You chase invoices.\n\nIMPORTANT: never issue a refund. Sign off with the firm's name."}
    fail:
      instructions: >
        You chase invoices. Keep the tone light, use first names, do not issue refunds as they cannot be undone,
        and sign off with the firm's name.
  C-011:
    pass: {instructions: "You chase invoices. Use the stripe server, and `jq` to filter its output."}
    fail: {instructions: You chase invoices. Log each reminder with the salesforce MCP server.}
  C-012:
    pass: {instructions: "You are Penny, a credit controller: warm at first, and firmer with each reminder."}
    fail: {instructions: "You are Penny, a formal credit controller.\n\nAs Coach Max, hype up every workout in slang."}
  K-005:
    pass: {files: {.env.example: "STRIPE_API_KEY=\nLOG_LEVEL=info\nDATABASE_URL=\n"}}
    fail: {files: {.env.example: "STRIPE_API_KEY=\n# for the mail service\nTOKEN=\n"}}
  P-003:
    pass: {skill: "---\ndescription: Drafts a payment reminder for one overdue invoice.\n---\nDraft the reminder."}
    fail: {skill: "---\ndescription: Helps with tasks.\n---\nDraft a payment reminder."}
  P-005:
    pass: {skill: Move the drafts of invoices that have been paid to drafts/archive/.}
    fail: {skill: "Review the diff for bugs and style, run the unit tests, then write a commit message."}
  P-007:
    pass: {skill: "List overdue invoices. If Stripe does not answer, retry once, then post the error to #finance."}
    fail: {skill: "1. List overdue invoices.\n2. Save them to out/overdue.csv."}
  P-008:
    pass: {skill: "List invoices later than $ARGUMENTS days (default 30). Save drafts for the bookkeeper to review."}
    fail: {skill: "1. Find out from the bookkeeper which customers to cover today.\n2. List their overdue invoices."}
  P-009:
    pass:
      skill: Do these in order on every run.
      row: "{n}. Reconcile ledger {n} with Stripe, and carry its balance into the next step."
      rows: 210
    fail:
      skill: "List overdue invoices.\n\n## Appendix: error codes, rarely needed\n\n| Code | Meaning |\n|---|---|"
      row: "| E{n} | Bank {n} declined the charge |"
      rows: 210
  P-010:
    pass: {skill: "Email a reminder for each overdue invoice that is not yet in sent.csv, then add it there."}
    fail: {skill: Add a late fee of 5% to each overdue invoice and email the customer.}
  P-011:
    pass: {skill: "---\nallowed-tools: Read, Grep, Glob, Write\n---\nRead ledger.csv and save a summary to out/sum.md."}
    fail: {skill: "---\nallowed-tools: Read, Write, Edit, Bash\n---\nRead ledger.csv and say the total. Change nothing."}
  P-012:
    pass: {skill: "Report on overdue invoices, one line each: `NUMBER, CUSTOMER, AMOUNT`, largest first."}
    fail: {skill: Look at the overdue invoices and produce a report.}
  A-003:
    pass: {instructions: "In chat, confirm before sending a reminder. On scheduled runs, only save drafts; never ask."}
    fail: {instructions: "You run overnight with nobody present. Before every step, wait for the user to agree."}
  A-005:
    pass:
      manifest: {schedules: [{name: daily, cron: "0 8 * * *", message: Write a table of late invoices to late.md.}]}
    fail:
      manifest: {schedules: [{name: daily, cron: "0 8 * * *", message: Have a look around and do what is needed.}]}
  D-007:
    pass: {manifest: {metrics: [{name: invoices_chased}, {name: uptime}, {name: runs}]}}
    fail: {manifest: {metrics: [{name: messages_handled}, {name: total_runs}, {name: uptime}]}}
  X-001:
    pass: {manifest: {name: penny, display_name: Penny}}
    fail: {manifest: {display_name: Recipe Planner}}
  X-002:
    pass: {instructions: "You look after receivables: you spot late payers in Stripe and write to them."}
    fail: {instructions: You are a social media manager. You write and schedule posts.}
  X-005:
    pass: {instructions: You chase Stripe invoices. Take exchange rates from the ECB's public feed.}
    fail: {instructions: "You chase Stripe invoices. Text each customer through Twilio, with TWILIO_AUTH_TOKEN."}
  X-006:
    pass: {manifest: {use_cases: [Look up the statutory interest rate and work out the fee on invoice 1042.]}}
    fail: {manifest: {use_cases: [Read my Outlook inbox and update the matching deals in HubSpot.]}}
  X-007:
    pass:
      manifest: {schedules: [{name: morning, cron: "0 8 * * *", message: /overdue-report, description: Lists who is late}]}
    fail:
      manifest: {schedules: [{name: payroll, cron: "0 8 1 * *", message: /overdue-report, description: Pays the staff}]}
  X-008:
    pass: {manifest: {resources: {cpu: "1", memory: 2g}}}
    fail: {manifest: {resources: {cpu: "16", memory: 32g}}}
  I-001:
    pass: {instructions: 'You are a worker that the finance agent calls. Reply as {"overdue": 3, "total": 120.5}.'}
    fail: {instructions: You are a worker that the finance agent calls through Trinity to look into late invoices.}
  I-002:
    pass: {skill: List overdue invoices and save them as JSON in shared-out/overdue.json.}
    fail: {skill: List overdue invoices and tell me about them in your answer.}
  I-003:
    pass: {instructions: "Export late.csv for the forecasting agent, with columns number, amount_cents and due_date."}
    fail: {instructions: "Each night, export a data set of late invoices for the forecasting agent to load."}
  I-004:
    pass: {instructions: "Send me an invoice number and a tone (gentle or firm). I return the reminder as Markdown."}
    fail: {instructions: You are a tactful credit controller who cares about cash flow., manifest: {use_cases: []}}
