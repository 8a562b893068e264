"""The manual builds as a site, which holds every public name and needs no other site."""

import dataclasses
import json
import re
import subprocess
import sys

import pytest

import tilewright as tw
from tests.places import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("material")
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return folder


def test_search_finds_every_public_name(site):
    from tools.manual import api

    exported = api.exports()
    members = {f"{path}.{name}" for path in exported for name in api.members_of(path, exported)}
    index = json.loads((site / "search" / "search_index.json").read_text(encoding="utf-8"))
    anchors = {entry["location"].partition("#")[2] for entry in index["docs"]}
    assert (exported.keys() | members) - anchors == set()


def test_nothing_is_loaded_from_another_site(site):
    loading = r"""(<(?!a )[^>]*\b(src|href)=|url\(|@import )["']?(https?:)?//[^>)]*"""
    files = [*site.rglob("*.html"), *site.rglob("*.css")]
    assert len(files) > 20
    found = [re.search(loading, file.read_text(encoding="utf-8")) for file in files]
    assert [each[0] for each in found if each] == []


def test_no_markdown_is_left_as_text(site):
    """GitHub takes a list or table with no blank line before it. Python-Markdown does not."""
    for page in site.rglob("*.html"):
        html = re.sub(
            r"<pre.*?</pre>|<nav.*?</nav>|<span class=.md-ellipsis.*?</span>",
            "",
            page.read_text(encoding="utf-8"),
            flags=re.DOTALL,
        )
        assert not re.findall(r"^(?:\s*- |\s*\d+\. |\||.*```).*", html, re.MULTILINE), page


def test_the_table_of_keywords_has_every_trait():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \[.*?\) \| (.*) \|$", page.partition("## Keywords")[2], re.MULTILINE)
    kinds = tw.MapTraits, tw.LayerTraits, tw.ObjectTraits, tw.TileTraits
    traits = {field.name for kind in kinds for field in dataclasses.fields(kind)}
    assert set(re.findall(r"\w+", " ".join(rows))) == traits - {"scaffolding"}  # From a name.
