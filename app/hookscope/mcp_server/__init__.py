"""The MCP server: a front end for coding assistants, beside the window and the command line."""
