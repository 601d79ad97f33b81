// Ways round a page that Quarto leaves out. site.scss has the styles.

function fold(summary, className, contents) {
  const details = Object.assign(document.createElement("details"), { className });
  details.append(Object.assign(document.createElement("summary"), { textContent: summary }), ...contents);
  return details;
}

// The sidebar's sections are links with no address, which Tab passes over.
function reachByKeyboard(section) {
  section.tabIndex = 0;
  section.role = "button";
  section.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    section.click();
  });
}

// A phone has no margin for "On this page", so a copy goes under the title.
function copyContents() {
  const list = document.querySelector("#TOC > ul")?.cloneNode(true);
  if (!list) return;
  list.className = "";
  for (const part of list.querySelectorAll("*")) {
    for (const name of part.getAttributeNames()) if (name !== "href") part.removeAttribute(name);
  }
  document.querySelector("#title-block-header").after(fold("On this page", "on-this-page", [list]));
}

// An entry of the API page shows its name and first sentence, and opens when a link leads to it.
function foldEntry(entry) {
  const [, ...body] = entry.children;
  const first = entry.querySelector(":scope > p");
  first?.remove();
  entry.append(fold(first?.textContent ?? "Details", "entry", body.filter((part) => part !== first)));
}

function openTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const entry = target?.closest("section.level3")?.querySelector("details.entry");
  if (entry) entry.open = true;
  target?.scrollIntoView();
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("#quarto-sidebar a.sidebar-item-text[data-bs-toggle]").forEach(reachByKeyboard);
  copyContents();
  if (/\/reference\/api(\.html)?$/.test(location.pathname)) document.querySelectorAll("section.level3").forEach(foldEntry);
});
// After Quarto's own handlers, which move the page as well.
for (const event of ["load", "hashchange"]) window.addEventListener(event, () => setTimeout(openTarget));
