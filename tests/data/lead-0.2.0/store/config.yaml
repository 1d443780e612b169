schema_version: 3
me: Sam Okafor (sample)
