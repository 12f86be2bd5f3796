schema_version: 1
project:
  stage: Production
modes:
  rigor: standard
engine:
  name: Web
commands:
  test: npm test
