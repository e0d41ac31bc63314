"""Serena's MCP server with Pyright, set up to stay on this machine and to leave the repository alone."""

import atexit
import json
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from programs import locate
from servers import Server, serve


@cache
def serena(folder: Path) -> Server:
    """One server for all the tasks in a folder, since Pyright takes long to start."""
    stack = ExitStack()
    atexit.register(stack.close)
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    settings = {
        "agent_interface": "TOOLS",
        # The dashboard fetches news.
        "web_dashboard": False,
        "ls_specific_settings": {"python": {"ls_path": locate("pyright-langserver")}},
        "project_serena_folder_location": str(home / "project"),
        "projects": [],
    }
    (home / "serena_config.yml").write_text(json.dumps(settings))
    variables = {"SERENA_HOME": str(home), "SERENA_USAGE_REPORTING": "false"}
    return stack.enter_context(serve(folder, "serena", "start-mcp-server", "--project", ".", variables=variables))
