title: Scout
refresh: 300
sections:
  - title: Last digest
    layout: grid
    columns: 3
    widgets:
      - type: status
        label: Run
        value: Not run yet
        color: gray
      - type: metric
        label: Qualified leads
        value: 0
      - type: progress
        label: Share of leads that qualified
        value: 0
