"""What a scripted agent sends and gets, and its tokens."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from harness import Json
from programs import PEERS, SETTINGS, locate, output
from results import Wrong
from review import o200k
from servers import Server


def tokens(text: str) -> int:
    return len(o200k().encode_ordinary(text))


def first(pattern: str, reply: str) -> re.Match[str]:
    """What the script needs from a reply in order to go on."""
    if found := re.search(pattern, reply, re.MULTILINE):
        return found
    raise Wrong("a reply lacks what the next call needs")


@dataclass
class Transcript:
    folder: Path
    exchanges: list[tuple[str, str]] = field(default_factory=list)

    @property
    def seen(self) -> str:
        return "\n".join(reply for _, reply in self.exchanges)

    @property
    def tokens(self) -> int:
        return sum(tokens(text) for exchange in self.exchanges for text in exchange)

    def shell(self, *commands: str) -> str:
        """One call, however many commands it chains. A failure is a reply like any other."""
        line = " && ".join(commands)
        for program in PEERS.keys() & set(line.split()):
            locate(program)
        # With this, ripgrep's hits come in the same order on every run.
        setting = f"RIPGREP_CONFIG_PATH={SETTINGS / 'ripgreprc'}"
        return self.record(line, output(self.folder, "env", setting, "bash", "-c", f"exec 2>&1; {line}; true"))

    def paged(self, *commands: str) -> str:
        """A call of morsel's, and those that its `next` names."""
        replies = [self.shell(*commands)]
        while following := re.search(r"^next: (morsel .*)\n?\Z", replies[-1], re.MULTILINE):
            replies.append(self.shell(following[1]))
        return "".join(replies)

    def call(self, server: Server, tool: str, arguments: Json) -> str:
        sent = tool + json.dumps(arguments, separators=(",", ":"), ensure_ascii=False)
        return self.record(sent, server.call(tool, arguments))

    def record(self, sent: str, reply: str) -> str:
        # Some peers print the absolute path, and should not pay for where this checkout lies.
        reply = reply.replace(str(self.folder), "/repo")
        self.exchanges.append((sent, reply))
        return reply

    def __str__(self) -> str:
        return "".join(
            f"$ {sent}\n{reply.rstrip()}\n[{tokens(sent)} sent, {tokens(reply)} received]\n"
            for sent, reply in self.exchanges
        )
