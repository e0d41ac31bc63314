"""Prints aider's map of the current repository, within so many tokens. Its own command would need a model."""

import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from aider.repomap import RepoMap  # type: ignore[import-not-found]

files = subprocess.run(["git", "ls-files"], capture_output=True, text=True, check=True).stdout.splitlines()
model = SimpleNamespace(token_count=lambda text: len(text) / 4)
io = SimpleNamespace(
    read_text=lambda path: Path(path).read_text(errors="replace"),
    **dict.fromkeys(["tool_output", "tool_warning", "tool_error"], lambda *_: None),
)
with tempfile.TemporaryDirectory() as cache:
    RepoMap.TAGS_CACHE_DIR = cache
    mapper = RepoMap(map_tokens=int(sys.argv[1]), root=str(Path.cwd()), main_model=model, io=io)
    print(mapper.get_repo_map([], [str(Path(file).resolve()) for file in files]))
