token_target: 100000
me: Lee Park (sample)
schema_version: 3
