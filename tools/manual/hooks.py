"""MkDocs hooks. Pages are written to be read in the repository, and these make a site of them."""

import json
import posixpath
import re
import runpy
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[2]
api = runpy.run_path(str(Path(__file__).with_name("api.py")))  # MkDocs loads no package.

# Pages from outside docs/, by their path in the site.
OUTSIDE = {
    "index.md": "README.md",
    "examples.md": "examples/README.md",
    "changelog.md": "CHANGELOG.md",
}
# The reference's pages. A name goes under the longest of these modules that holds its definition.
REFERENCE = {
    "Loading and saving": "formats.loading formats checks guess model.describe model.source",
    "Maps and worlds": "model.tilemap model.world model.grids model autotile",
    "Layers and objects": "model.layers model.tile_layer model.data_layer model.cell_layer"
    " model.objects",
    "Tiles and images": "model.tiles model.tilesets model.animation model.images",
    "Traits": "model.keywords",
    "Drawing": "draw.view draw kernel draw.gpu",
    "Scenes": "scene.scene scene script",
    "Actors": "scene.actor scene.controllers input motion scene.poses scene.crowd"
    " scene.distance_field scene.tactics",
    "Positions and colours": "model.values",
    "Errors and limits": "errors limits",
    "Consoles": "consoles formats.console formats.spectrum",
    "Terrain": "terrain.field terrain.landscape terrain",
}
TYPING = "Types for annotations"
AFTER_THE_GUIDES = "---\nsearch:\n  boost: 0.5\n---\n"  # In search results.
LINK = re.compile(r"(!?)\[([^\]]*)\]\(([^):#]+)(#[^)]*)?\)")


def on_config(config: MkDocsConfig) -> None:
    """The navigation is the README's table of pages."""
    manual = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Manual")[2]
    config.nav = [{"Home": "index.md"}]
    for row in manual.splitlines():
        if pages := [_site_path(link[3]) for link in LINK.finditer(row)]:
            config.nav.append({row.split("|")[1].strip(): pages})
    reference = [_reference_path(title) for title in (*REFERENCE, TYPING)]
    config.nav.append({"API": reference})


def on_files(files: Files, config: MkDocsConfig) -> None:
    pages = {uri: (ROOT / path).read_text(encoding="utf-8") for uri, path in OUTSIDE.items()}
    for uri, content in (pages | _reference_pages()).items():
        files.append(File.generated(config, uri, content=content))


def on_page_markdown(markdown: str, page: Page, **rest: object) -> str:
    """Make links lead within the site. A link to source code becomes the code's path."""
    uri = page.file.src_uri
    folder = posixpath.dirname(OUTSIDE.get(uri, f"docs/{uri}"))

    def relink(link: re.Match[str]) -> str:
        path = posixpath.normpath(posixpath.join(folder, link[3]))
        if target := _site_path(path):
            relative = posixpath.relpath(target, posixpath.dirname(uri) or ".")
            return f"{link[1]}[{link[2]}]({relative}{link[4] or ''})"
        if not (ROOT / path).exists():
            return link[0]  # MkDocs reports it.
        return f"`{path}`" if link[2].strip("`/") in path else f"{link[2]} (`{path}`)"

    parts = re.split(r"(```.*?```)", markdown, flags=re.DOTALL)
    parts[::2] = [LINK.sub(relink, prose) for prose in parts[::2]]
    return "".join(parts)


def _site_path(path: str) -> str | None:
    outside = next((uri for uri, source in OUTSIDE.items() if source == path), None)
    return path.removeprefix("docs/") if path.startswith("docs/") else outside


def _reference_path(title: str) -> str:
    return f"reference/{title.lower().replace(' ', '-')}.md"


def _reference_pages() -> dict[str, str]:
    exported = api["exports"]()
    places = [(module, title) for title, each in REFERENCE.items() for module in each.split()]
    entries = []
    for path, thing in exported.items():
        holding = [each for each in places if thing.path.startswith(f"tilewright.{each[0]}.")]
        if not holding:
            raise LookupError(f"{thing.path} is on no page; add its module to REFERENCE")
        place = max(holding, key=lambda each: len(each[0]))
        members = list(api["members_of"](path, exported))
        # The members of a base that is not exported are listed as the class's own.
        bases = thing.resolved_bases if thing.is_class else []
        options = {"members": members, "show_bases": all(b in exported.values() for b in bases)}
        title, order = place[1], (places.index(place), thing.is_attribute, -len(members))
        if path.startswith("tilewright.typing."):
            title, order = TYPING, ()  # So by name.
        entries.append((order, title, f"\n::: {path}\n    options: {json.dumps(options)}\n"))
    pages = {title: f"{AFTER_THE_GUIDES}# {title}\n" for title in (*REFERENCE, TYPING)}
    for _, title, text in sorted(entries):
        pages[title] += text
    return {_reference_path(title): text for title, text in pages.items()}
