"""The manual's links lead somewhere, and its reference pages leave out no command or function."""

import re
from pathlib import Path

import facegcn_gui
from facegcn_gui.cli.arguments import parser

ROOT = Path(__file__).parent.parent


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("resources/*.md")):
        for name, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (heading and heading not in anchors(target)):
                broken.append(f"{page.name}: {name}#{heading}")
    assert broken == []


def test_every_command_and_function_is_in_its_reference_page():
    [commands] = (action.choices for action in parser()._actions if action.dest == "command")
    listed = re.findall(r"^\| `(\w+)", (ROOT / "docs/commands.md").read_text("utf-8"), re.M)
    assert set(commands) - set(listed) == set()
    assert set(facegcn_gui.__all__) - set(re.findall(r"\w+", (ROOT / "docs/python.md").read_text("utf-8"))) == set()
