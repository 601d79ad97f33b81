"""Add to the built site's search index what Quarto leaves out.

Quarto indexes only second-level sections. nbs/site/search.js does the searching.
"""

import html
import json
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup

SITE = Path(__file__).resolve().parents[1] / "_docs"
API = "reference/api.html"


def api_entries() -> list[dict[str, Any]]:
    """An entry for each public name and each method, so that a search lands on it."""
    page = BeautifulSoup((SITE / API).read_text("utf-8"), "html.parser")
    entries = []
    for section in page.select("section.level3, section.level4"):
        heading, *rest = section.find_all(recursive=False)
        text = " ".join(part.get_text() for part in rest if part.name != "section")
        href = f"{API}#{section['id']}"
        entry = {"objectID": href, "href": href, "title": page.h1.get_text(), "section": heading.get_text()}
        entries.append(entry | {"text": html.escape(text, quote=False)})
    return entries


index = SITE / "search.json"
entries = [entry for entry in json.loads(index.read_text("utf-8")) if not entry["href"].startswith(API)]
index.write_text(json.dumps([*entries, *api_entries()]), "utf-8")
