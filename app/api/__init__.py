"""The HTTP API, under the page and the CLI."""
