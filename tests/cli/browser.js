// Runs at the end of a report, and leaves its verdict in the page's title.
const failures = [];
const expect = (what, holds) => holds || failures.push(what);
const all = (selector) => [...document.querySelectorAll(selector)];

expect("names stay text", all("img").length === 0 && all("h3").some((h) => h.textContent.startsWith("<img src=x>'&")));
expect("nothing is fetched", all("[src], link").length === 0);
expect("a row for each run and refused file", all("#runs tbody tr").length === 3 * 3 + 1);
expect("links lead to sections", all("#overview a").filter((a) => document.querySelector(a.hash)).length === 4);

const heading = all("#runs th").find((th) => th.textContent === "iterations");
for (const sign of [1, -1]) {
  heading.querySelector("button").click();
  const cells = all("#runs tbody tr").map((row) => row.cells[heading.cellIndex].textContent);
  expect("the refused file sorts last", cells.pop() === "-");
  expect(`sorted by ${sign}`, cells.every((cell, k) => k === 0 || sign * (cell - cells[k - 1]) >= 0));
}

document.addEventListener("click", (event) => event.preventDefault());
expect("two profiles, and four figures a matrix", all("figure").length === 2 + 3 * 4);
for (const figure of all("figure")) {
  const link = figure.querySelector("a.save");
  link.click();
  const text = decodeURIComponent(link.href.slice(link.href.indexOf(",") + 1));
  const saved = new DOMParser().parseFromString(text, "image/svg+xml");
  expect(`${link.download} is SVG`, saved.documentElement instanceof SVGSVGElement && !saved.querySelector("parsererror"));
  expect(`${link.download} has only finite numbers`, !/\b(nan|inf)\b/.test(text));
  const svg = figure.querySelector("svg");
  const drawn = svg.getBBox();
  const page = svg.viewBox.baseVal;
  expect(`${link.download} fits its page`, drawn.width > 0 && drawn.width <= page.width + 1 && drawn.height <= page.height + 1);
}

document.title = failures.length === 0 ? "passed" : "failed: " + failures.join("; ");
