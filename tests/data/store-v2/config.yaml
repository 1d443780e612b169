token_target: 100000
schema_version: 2
