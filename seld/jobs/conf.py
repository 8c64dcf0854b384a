"""queue.conf and slurm.conf: how a launcher's options become a scheduler's flags."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from seld.errors import SeldError
from seld.text import read_text

_SETTING = re.compile(r"(option|default)\s+([\w-]+)=(\S+)\s*(.*)")
_FORMS = "'command PROGRAM FLAGS', 'option NAME=VALUE FLAGS' or 'default NAME=VALUE'"


@dataclass(frozen=True)
class Conf:
    path: Path
    command: list[str]
    rules: dict[str, dict[str, list[str]]]  # flags by option and value, where "*" is any value
    defaults: dict[str, str]

    def flags(self, option: str, value: str) -> list[str]:
        """Words are split before the value goes in, so it is never read as shell or as flags."""
        flag = "--" + option.replace("_", "-")
        if not (rules := self.rules.get(option)):
            raise SeldError(f"{self.path}: no 'option {option}=...' line declares {flag}")
        if (words := rules.get(value, rules.get("*"))) is None:
            raise SeldError(f"{self.path}: {flag} takes {' or '.join(rules)}, not '{value}'")
        return [word.replace("$0", value) for word in words]


def read_conf(path: Path) -> Conf:
    if not path.is_file():
        raise SeldError(f"{path}: no such conf file")
    command: list[str] = []
    rules: dict[str, dict[str, list[str]]] = {}
    defaults: dict[str, str] = {}
    for number, whole_line in enumerate(read_text(path).splitlines(), 1):
        line, place = whole_line.partition("#")[0].strip(), f"{path}:{number}"
        setting = _SETTING.fullmatch(line)
        if found := re.fullmatch(r"command\s+(.+)", line):
            command = _words(found[1], place)
        elif setting and setting[1] == "option":
            by_value = rules.setdefault(setting[2].replace("-", "_"), {})
            by_value[setting[3]] = _words(setting[4], place)
        elif setting and not setting[4]:
            defaults[setting[2].replace("-", "_")] = setting[3]
        elif line:
            raise SeldError(f"{place}: expected {_FORMS}, not '{line}'")
    if not command:
        raise SeldError(f"{path}: no 'command' line names the program that submits jobs")
    return Conf(path, command, rules, defaults)


def _words(text: str, place: str) -> list[str]:
    """Sites write these lines for a shell, with quotes and with variables such as $USER."""
    try:
        return [os.path.expandvars(word) for word in shlex.split(text)]
    except ValueError as error:
        raise SeldError(f"{place}: {str(error).lower()}") from None
