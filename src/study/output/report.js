"use strict";

// Numbers sort by value. A cell without one, such as a failure, comes after them in either direction.
function compareCells(a, b, sign) {
  const [x, y] = [a.dataset.value, b.dataset.value];
  if (x !== undefined && y !== undefined) return sign * (x - y);
  if (x !== undefined || y !== undefined) return x === undefined ? 1 : -1;
  return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const k = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => compareCells(a.cells[k], b.cells[k], sign)));
}

function pointAtFigure(link) {
  const svg = new XMLSerializer().serializeToString(link.parentElement.querySelector("svg"));
  link.href = "data:image/svg+xml;charset=utf-8," + encodeURIComponent(svg);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const link of document.querySelectorAll("a.save")) {
  link.addEventListener("click", () => pointAtFigure(link));
}
