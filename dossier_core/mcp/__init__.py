"""The MCP tools and the two ways to reach them: the app's HTTP endpoint and stdio."""
