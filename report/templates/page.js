// The address holds the whole state: the filters in its query, and the open place or claim in its fragment.
// Every control changes the address, and `render` makes the page agree with it.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const [form, panel, found, menu, stepper] = ["search", "panel", "found", "menu", "stepper"].map(byId);
const FILTERS = ["show", "kind", "document"];

// Search

const SPELLINGS = {
  α: "alpha", β: "beta", γ: "gamma", δ: "delta", ε: "epsilon", θ: "theta", λ: "lambda", μ: "mu", π: "pi", σ: "sigma",
  φ: "phi", χ: "chi", "−": "-", "–": "-", "‖": "||", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "∞": "inf", "·": "*",
  "×": "x", "±": "+-", "’": "'", "√": "sqrt", "∇": "nabla",
};

// One spelling for what the page prints and what a keyboard types: 10^{-13} is 1e-13, and χ² is chi2.
function plainly(text) {
  return text
    .replace(/10([⁻⁰¹²³⁴-⁹]+)/g, "10^$1")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^ -~]/g, (sign) => SPELLINGS[sign] ?? sign)
    .replace(/(?:([\d.]+)\s*(?:\\times|x|\*)\s*)?10\^[{(]?(-?\d+)[})]?/g, (_, factor, power) => `${factor ?? 1}e${power}`)
    .replace(/(\de-?)0+(?=\d)/g, "$1")
    .replace(/[- ]?squared?\b/g, "2")
    .replace(/(?<![a-z])lr(?![a-z])|learning-rate/g, "learning rate")
    .replace(/[\\{}$^_]|(?<=[a-z])-(?=[a-z])|(?<=\d),(?=\d{3})/g, "");
}

const entries = all("li", found).map((item) => ({ item, words: null }));

function matches(entry, query, words) {
  const has = (name) => {
    const held = entry.item.dataset[name] ?? "";
    return name === "document" ? held === query.get(name) : held.split(" ").includes(query.get(name));
  };
  if (!FILTERS.every((name) => !query.get(name) || has(name))) return false;
  entry.words ??= plainly(`${entry.item.textContent} ${entry.item.dataset.words ?? ""}`);
  return words.every((word) => entry.words.includes(word));
}

const listed = () => all("li:not([hidden]) > a", found);

// The reader's place in the list. It is kept while they follow a link elsewhere, or close the evidence.
let place = { search: null, hash: null };

function placeAmong(links) {
  if (links.some((link) => link.hash === location.hash)) place = { search: location.search, hash: location.hash };
  return place.search === location.search ? links.findIndex((link) => link.hash === place.hash) : -1;
}

function renderList() {
  const query = new URLSearchParams(location.search);
  for (const name of ["q", ...FILTERS]) {
    if (form.elements[name].value !== (query.get(name) ?? "")) form.elements[name].value = query.get(name) ?? "";
  }
  const words = plainly(query.get("q") ?? "").split(/\s+/).filter(Boolean);
  const active = words.length > 0 || FILTERS.some((name) => query.get(name));
  if (active) for (const entry of entries) entry.item.hidden = !matches(entry, query, words);
  found.hidden = stepper.hidden = !active;
  byId("contents").hidden = active;
  menu.textContent = active ? "List" : "Contents";

  const links = active ? listed() : [];
  const current = placeAmong(links);
  found.querySelector("[aria-current]")?.removeAttribute("aria-current");
  links[current]?.setAttribute("aria-current", "true");
  if (links[current]?.offsetParent) byId("finder").scrollTop = links[current].offsetTop - innerHeight / 3;
  let count = current < 0 ? `${links.length || "Nothing"} found` : `${current + 1} of ${links.length}`;
  if (words.length && !links.length) {
    const unfiltered = entries.filter((entry) => matches(entry, new URLSearchParams(), words)).length;
    if (unfiltered) count = `The filters hide all ${unfiltered}`;
  }
  stepper.querySelector("output").value = count;
  for (const button of all("[data-step]")) button.disabled = !links.length;
}

function step(by) {
  const links = listed();
  const current = placeAmong(links);
  if (links.length) go(location.search, links.at((Math.max(current, by < 0 ? 0 : -1) + by) % links.length).hash, false);
}

// Evidence

let openMark = null;

function target() {
  try {
    return byId(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return null; // The fragment was mistyped.
  }
}

function partsOf(mark) {
  if (!mark.dataset.parts) return [mark];
  return all(mark.dataset.parts.split(" ").map((number) => `[data-part="${number}"]`).join(), mark.closest(".text"));
}

function quote(mark, parts) {
  const range = new Range();
  range.setStartBefore(parts[0]);
  range.setEndAfter(parts.at(-1));
  const quoted = Object.assign(document.createElement("blockquote"), { lang: mark.closest(".text").lang });
  quoted.append(range.cloneContents());
  for (const each of all(".mark sup, .exhibit", quoted)) each.remove();
  for (const each of all("a, h3, h4, h5, h6, li", quoted)) each.replaceWith(...each.childNodes);
  for (const each of all(".long", quoted)) each.tabIndex = 0;
  return quoted;
}

function evidence(id, isFirst, figures) {
  const copy = byId(id).cloneNode(true);
  copy.dataset.claim = id;
  copy.removeAttribute("id");
  copy.open = isFirst;
  const checks = all(".check", copy); // That of the chosen figure comes first.
  const own = checks.find((check) => figures.includes(check.dataset.figure));
  if (own && own !== checks[0]) checks[0].before(own);
  return copy;
}

function renderPanel() {
  const chosen = target();
  const claim = chosen?.dataset.home ? chosen : null;
  openMark = claim ? byId(claim.dataset.home) : chosen?.matches(".mark") ? chosen : null;
  for (const each of all(".lit, .chosen")) each.classList.remove("lit", "chosen");
  panel.hidden = !openMark;
  if (!openMark) return;

  const parts = partsOf(openMark);
  const own = openMark.dataset.opens.split(" ").filter((id) => !claim || byId(id).dataset.home);
  const figures = claim ? [] : (openMark.dataset.figures?.split(" ") ?? []);
  const shown = [...new Set(claim ? [claim.id, ...own] : own)].map((id, index) => evidence(id, index === 0, figures));
  const isQuoted = openMark.dataset.parts && parts.length;
  byId("shown").replaceChildren(...(isQuoted ? [quote(openMark, parts)] : []), ...shown);
  byId("panel-title").textContent = `Evidence: ${openMark.dataset.place}`;
  panel.querySelector(".body").scrollTop = 0;
  for (const part of parts) part.classList.add("lit");
  openMark.classList.add("chosen");
}

// Scroll only if the bar or the panel would hide the sentence. Of one too long to fit, the mark is kept in sight.
function keepInSight(mark) {
  const boxes = [mark, ...partsOf(mark)].map((part) => part.getBoundingClientRect());
  const [top, bottom] = [Math.min(...boxes.map((box) => box.top)), Math.max(...boxes.map((box) => box.bottom))];
  const sheet = panel.getBoundingClientRect();
  const [from, to] = [byId("bar").offsetHeight + 8, (sheet.left > 0 ? innerHeight : sheet.top) - 8];
  if (top >= from && bottom <= to) return;
  const spare = to - from - (bottom - top);
  scrollBy(0, spare >= 0 ? top - from - spare / 3 : Math.max(top - from, boxes[0].bottom - to));
  const table = mark.closest(".scroll");
  if (table) table.scrollLeft += boxes[0].right - table.getBoundingClientRect().right + 16;
}

function moveToTarget(takesFocus) {
  const goal = openMark ? byId("panel-title") : target();
  if (openMark) keepInSight(openMark);
  else goal?.scrollIntoView();
  if (!goal || !takesFocus) return;
  if (!goal.hasAttribute("tabindex")) goal.tabIndex = -1;
  goal.focus({ preventScroll: true });
}

// The address

function showMenu(isOpen) {
  menu.setAttribute("aria-expanded", isOpen);
  document.body.classList.toggle("menu", isOpen);
}

function render() {
  renderList();
  renderPanel();
}

function setAddress(search, hash, replaces = false) {
  const isSame = search === location.search && hash === location.hash;
  history[replaces || isSame ? "replaceState" : "pushState"]("visited", "", location.pathname + search + hash);
}

function go(search, hash, takesFocus = true) {
  setAddress(search, hash);
  showMenu(false);
  render();
  moveToTarget(takesFocus);
}

function list(search, replaces = false) {
  setAddress(search, location.hash, replaces);
  showMenu(search !== "");
  renderList();
  byId("finder").scrollTop = 0;
}

function close() {
  const mark = openMark;
  go(location.search, "");
  mark?.focus({ preventScroll: true });
}

// The browser itself restores the reading place of an address that has been visited.
function arrive() {
  showMenu(location.search !== "" && location.hash === "");
  render();
  if (!history.state) moveToTarget(true);
  history.replaceState("visited", "");
  document.body.classList.add("ready");
}

async function copy(button) {
  const label = button.textContent;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1200);
  } catch {
    button.replaceWith(Object.assign(document.createElement("pre"), { textContent: button.dataset.copy }));
  }
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a[href^='#'], a[href^='?'], button");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.matches(".mark")) go(location.search, `#${control.dataset.parts ? control.id : control.dataset.opens}`);
  else if (control.hash) go(location.search, control.hash);
  else if (control.search) list(control.search);
  else if (control.dataset.step) step(Number(control.dataset.step));
  else if (control.dataset.copy) copy(control);
  else if (control === menu) showMenu(!document.body.classList.contains("menu"));
  else if (control.id === "close") close();
  else if (control.id === "clear") list("");
  if (control.id === "clear") form.elements.q.focus();
  if (control.matches("a[href^='?']")) stepper.querySelector("[data-step='1']").focus();
});

document.addEventListener("input", (event) => {
  const query = String(new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
  const keepsTyping = event.target.name === "q" && new URLSearchParams(location.search).has("q");
  list(query && `?${query}`, keepsTyping);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  step(1);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.target.matches("input")) return;
  if (menu.offsetParent && document.body.classList.contains("menu")) {
    showMenu(false);
    menu.focus();
  } else if (openMark) {
    close();
  }
});

// The contents show which section is being read.
const sections = all("#contents a").map((link) => [link, byId(decodeURIComponent(link.hash.slice(1)))]).filter(([, at]) => at);
addEventListener("scroll", () => {
  const [link] = sections.findLast(([, at]) => at.getBoundingClientRect().top < innerHeight / 3) ?? [];
  if (!link || link.hasAttribute("aria-current")) return;
  document.querySelector("#contents [aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  if (link.offsetParent) byId("finder").scrollTop = link.offsetTop - innerHeight / 2;
});

// What is wider than its frame can be scrolled by keyboard, and a table says that it is.
const overflow = new ResizeObserver((frames) => {
  for (const { target: frame } of frames) {
    const isWide = frame.classList.toggle("wide", frame.scrollWidth > frame.clientWidth + 1);
    if (isWide) frame.tabIndex = 0;
    else frame.removeAttribute("tabindex");
  }
});
for (const frame of all("main :is(.scroll, .long, pre)")) overflow.observe(frame);

render();
addEventListener("popstate", arrive);
addEventListener("load", () => setTimeout(arrive));
