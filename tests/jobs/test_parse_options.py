import subprocess

import pytest

from tests.helpers import ROOT

SCRIPT = f"""set -eu
help_message=usage foo_bar=1 flag=false empty=
. '{ROOT}/utils/parse_options.sh'
echo "$foo_bar|$flag|$empty|$*"
"""


def parse(*words):
    return subprocess.run(["bash", "-c", SCRIPT, "x", *words], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        ([], "1|false||"),
        (["--foo-bar", "a b", "--flag=true", "rest", "--empty", "x"], "a b|true||rest --empty x"),
        (["--empty", "$(echo run); `id`"], "1|false|$(echo run); `id`|"),
        (["--help"], "usage"),
    ],
)
def test_options(words, printed):
    assert parse(*words).stdout == printed + "\n"


def test_the_config_file_comes_first(tmp_path):
    (tmp_path / "conf").write_text("foo_bar=2; empty=3")
    assert parse("--foo-bar", "4", "--config", tmp_path / "conf").stdout == "4|false|3|\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--other", "1"], "unknown option --other"),
        (["--a[0]", "1"], "unknown option"),
        (["--flag", "yes"], "takes true or false"),
        (["--foo-bar"], "needs a value"),
    ],
)
def test_faults(words, message):
    result = parse(*words)
    assert result.returncode == 1 and message in result.stderr
