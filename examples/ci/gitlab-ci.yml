# Add to .gitlab-ci.yml, and replace OWNER and COMMIT.
agentguard:
  image: python:3.13
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - pip install 'git+https://github.com/OWNER/agentguard@COMMIT'
  script:
    - agentguard check --range "$CI_MERGE_REQUEST_DIFF_BASE_SHA..HEAD" --artifacts-folder agentguard-report
  artifacts:
    when: always
    paths:
      - agentguard-report/
