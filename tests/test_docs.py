import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_and_options_exist(page, cli):
    text = page.read_text()
    for code in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(code, {})
    for target in re.findall(r"\]\(([\w./-]+)", text):
        assert (page.parent / target).exists(), target
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).replace("\\\n", "")
    for command, rest in re.findall(r"^phenotree ((?:resemblance )?\w+)(.*)", commands, re.M):
        usage = cli(*command.split(), "--help").out
        assert all(option in usage for option in re.findall(r"--[a-z-]+", rest)), command
