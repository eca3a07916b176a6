"""The hosts that memlore can connect, by the name that commands take."""

from memlore.hosts.install import claude_code, codex, cursor, gemini, opencode
from memlore.hosts.install.host import Host

HOSTS: dict[str, Host] = {
    host.name: host for host in (claude_code.HOST, codex.HOST, gemini.HOST, opencode.HOST, cursor.HOST)
}
