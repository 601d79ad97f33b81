"""Take the web's scripts out of the built site, so that it reads offline.

Quarto adds require.js and jQuery to any page with an HTML output, in case that is a widget. Ours are
plain tables, and Quarto has no setting to leave the scripts out.
"""

import re
from pathlib import Path

WIDGET_SUPPORT = re.compile(
    r'<script src="https://[^"]*/(require|jquery)\.min\.js"[^>]*></script>'
    r"|<script [^>]*>define\('jquery'[^<]*</script>"
)

for page in (Path(__file__).resolve().parents[1] / "_docs").rglob("*.html"):
    page.write_text(WIDGET_SUPPORT.sub("", page.read_text("utf-8")), "utf-8")
