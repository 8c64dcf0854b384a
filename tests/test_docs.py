import re

from tests.helpers import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                path,
                anchor,
            )


def test_every_test_that_the_docs_name_exists():
    named = set(re.findall(r"`(test_\w+)`", "".join(page.read_text() for page in PAGES)))
    source = "".join(path.read_text() for path in ROOT.glob("tests/**/*.py"))
    assert named and not named - set(re.findall(r"def (test_\w+)", source))
