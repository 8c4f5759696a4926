"""Prints the bash completion. Its arguments are completion.sh and the cusim command."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path

from help_text import Entry, Help, read_commands


def values_of(option: Entry, kinds: list[str]) -> str:
    if re.search(r"FILE|DIR|PATH|VALUE|TRACE", option.term):
        return "/"
    return " ".join(kinds if option.term.endswith(" KINDS") else option.choices)


def verbs_of(name: str, text: Help) -> list[str]:
    """The words such as `record` that the usage has straight after the command."""
    return re.findall(rf"^\s*cusim {name} ([a-z]+)\b", "\n".join(text.usage), re.M)


def table(name: str, rows: dict[str, str]) -> str:
    lines = (f"    [{shlex.quote(key)}]={shlex.quote(value)}\n" for key, value in rows.items())
    return f"declare -gA {name}=(\n{''.join(lines)})\n"


def completion(template: str, cusim: str) -> str:
    commands = read_commands(cusim)
    kinds = commands["check"].terms("Kinds")
    options, verbs, values = {}, {}, {}
    for name, text in commands.items():
        # Of two entries for one flag, the first counts.
        entries = {flag: option for option in reversed(text.options) for flag in option.flags}
        options[name] = " ".join(sorted({"--help", *entries}))
        verbs[name] = " ".join(verbs_of(name, text))
        for flag, option in entries.items():
            if option.takes_value:
                values[f"{name} {flag}"] = values_of(option, kinds)
    tables = {"_cusim_options": options, "_cusim_verbs": verbs, "_cusim_values": values}
    return re.sub(r"declare -gA (\w+)\n", lambda empty: table(empty[1], tables[empty[1]]), template)


if __name__ == "__main__":
    print(completion(Path(sys.argv[1]).read_text(), sys.argv[2]), end="")
