// Fit wide equations, tables and plots to the reader's screen. site.scss has the styles.

const SMALLEST_SCALE = 0.7; // below this, scrolling is kinder than shrinking
const SCALE_STEP = 0.05;

function shrinkToFit(box) {
  box.style.removeProperty("--scale");
  for (let step = 1; box.scrollWidth > box.clientWidth; step++) {
    const scale = 1 - step * SCALE_STEP;
    if (scale < SMALLEST_SCALE) break;
    box.style.setProperty("--scale", scale);
  }
}

// A row's labels are its leading header cells (a DataFrame's index), or else its first cell.
function pinRowLabels(table) {
  const cells = [...table.querySelectorAll("th, td")];
  for (const cell of cells) {
    cell.classList.remove("row-label");
    cell.style.removeProperty("--left");
  }
  if (table.scrollWidth <= table.clientWidth) return;

  table.scrollLeft = 0;
  const row = table.tBodies[0].rows[0];
  const lastLabel = [...row.querySelectorAll("th")].at(-1) ?? row.cells[0];
  const labels = cells.filter((cell) => cell.offsetLeft <= lastLabel.offsetLeft);
  labels.forEach((cell) => cell.classList.add("row-label")); // which may narrow them
  const lefts = labels.map((cell) => cell.offsetLeft);
  labels.forEach((cell, i) => cell.style.setProperty("--left", `${lefts[i]}px`));
}

function fit(box) {
  shrinkToFit(box);
  if (box.matches("table")) pinRowLabels(box);
}

function makeEnlargeable(plot) {
  const button = document.createElement("button");
  button.className = "plot";
  button.title = "Enlarge or shrink the plot";
  button.ariaPressed = "false";
  button.addEventListener("click", () => (button.ariaPressed = String(button.ariaPressed === "false")));
  const frame = document.createElement("div");
  frame.className = "plot-frame";
  plot.replaceWith(frame);
  frame.append(button);
  button.append(plot);
  const measure = () => button.style.setProperty("--width", `${plot.getAttribute("width") ?? plot.naturalWidth}px`);
  plot.complete ? measure() : plot.addEventListener("load", measure);
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("main .cell-output img:not(.lefa-play img)").forEach(makeEnlargeable);

  const fitAll = () => document.querySelectorAll("main table, main .formula").forEach(fit);
  let width = window.innerWidth;
  window.addEventListener("resize", () => {
    if (window.innerWidth !== width) fitAll(); // a phone changes its height as the page scrolls
    width = window.innerWidth;
  });
  document.addEventListener("toggle", fitAll, true); // what was folded had no width
  fitAll();
});
