// The address holds the whole state: the filters in its query, and the open place or claim in its fragment.
// Every control changes the address, and `render` makes the page agree with it.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const [form, panel, found, menu, stepper] = ["search", "panel", "found", "menu", "stepper"].map(byId);
const panelBody = panel.querySelector(".body");
const FILTERS = ["show", "kind", "document"];

// The list

// The words are read before a formula is typeset, so that they hold its TeX.
const entries = all("li", found).map((item) => ({ item, text: item.firstElementChild.textContent }));

function wordsOf(entry) {
  const [note, behind] = [entry.item.querySelector(".note").textContent, entry.item.dataset.words ?? ""];
  return (entry.words ??= { own: plainly(entry.text.replace(note, "")), behind: plainly(`${note} ${behind}`) });
}

function passesFilters({ item }, query) {
  return FILTERS.every((name) => {
    const [wanted, held] = [query.get(name), item.dataset[name] ?? ""];
    return !wanted || (name === "document" ? held === wanted : held.split(" ").includes(wanted));
  });
}

// Gives the entries that have these terms, the best first. With no terms, that is all of them in reading order.
function ranked(terms) {
  if (!terms.length) return entries;
  const score = scorer(terms);
  const scored = entries.map((entry) => [score(wordsOf(entry)), entry]).filter(([points]) => points);
  return scored.sort(([first], [second]) => second - first).map(([, entry]) => entry);
}

const listed = () => all("li > a", found);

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
  const terms = termsOf(query.get("q") ?? "");
  const active = terms.length > 0 || FILTERS.some((name) => query.get(name));
  const matching = active ? ranked(terms) : [];
  const items = matching.filter((entry) => passesFilters(entry, query)).map((entry) => entry.item);
  if (items.length !== found.children.length || items.some((item, index) => item !== found.children[index])) {
    found.replaceChildren(...items);
  }
  found.hidden = stepper.hidden = !active;
  byId("contents").hidden = active;
  menu.textContent = active ? "List" : "Contents";

  const links = listed();
  const current = placeAmong(links);
  found.querySelector("[aria-current]")?.removeAttribute("aria-current");
  links[current]?.setAttribute("aria-current", "true");
  if (links[current]?.offsetParent) byId("finder").scrollTop = links[current].offsetTop - innerHeight / 3;
  let count = current < 0 ? `${links.length || "Nothing"} found` : `${current + 1} of ${links.length}`;
  if (terms.length && matching.length && !links.length) count = `The filters hide all ${matching.length}`;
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

// Gives the figure inside a formula that a mark speaks of, or else the mark itself.
const figureOf = (mark) => all("main [data-mark]").find((each) => each.dataset.mark === mark.id) ?? mark;

function partsOf(mark) {
  if (!mark.dataset.parts) return [mark];
  return all(mark.dataset.parts.split(" ").map((number) => `[data-part="${number}"]`).join(), mark.closest("article"));
}

function quote(mark, parts) {
  const range = new Range();
  range.setStartBefore(parts[0]);
  range.setEndAfter(parts.at(-1));
  const quoted = Object.assign(document.createElement("blockquote"), { lang: mark.closest("article").lang });
  quoted.append(range.cloneContents());
  for (const each of all(".mark sup, .exhibit", quoted)) each.remove();
  for (const each of all("a, h3, h4, h5, h6, li", quoted)) each.replaceWith(...each.childNodes);
  return quoted;
}

function copyOf(id) {
  const copy = byId(id).cloneNode(true);
  copy.dataset.claim = id;
  copy.removeAttribute("id");
  for (const place of all("[data-pictures-of]", copy)) {
    place.append(...all(":scope > .picture", byId(place.dataset.picturesOf)).map((each) => each.cloneNode(true)));
  }
  return copy;
}

// Gives claims with the cases of one statement together, under that statement, so that only their names differ.
function byStatement(claims) {
  const groups = Map.groupBy(claims, (claim) => claim.querySelector(".says")?.textContent);
  return [...groups].map(([statement, cases]) => {
    if (cases.length === 1) return cases[0];
    const group = Object.assign(document.createElement("div"), { className: "cases" });
    const note = Object.assign(document.createElement("small"), { textContent: ` We tested ${cases.length} cases:` });
    group.appendChild(document.createElement("p")).append(statement, note);
    for (const claim of cases) claim.querySelector(".says").remove();
    group.append(...cases);
    return group;
  });
}

// Gives the evidence of all of a headline's claims. Of a statement's cases, only those that do not hold lie open.
function headlineView(headline) {
  const claims = headline.dataset.opens.split(" ").map(copyOf);
  const shown = byStatement(claims);
  for (const claim of claims) {
    claim.open = !claim.matches(".cases > .holds:not(:first-of-type)");
    claim.querySelector(".to-headline").remove();
  }
  return [copyOf(headline.id), ...shown];
}

// Gives the evidence of a mark. The chosen claim comes first, or else the check of the mark's own figure does.
function markView(mark, claim) {
  const own = mark.dataset.opens.split(" ").filter((id) => !claim || byId(id).dataset.home);
  const claims = [...new Set(claim ? [claim.id, ...own] : own)].map(copyOf);
  const figures = claim ? [] : (mark.dataset.figures?.split(" ") ?? []);
  for (const checks of claims.map((each) => all(".check", each))) {
    const chosen = checks.find((check) => figures.includes(check.dataset.figure));
    if (chosen && chosen !== checks[0]) checks[0].before(chosen);
  }
  claims[0].open = true;
  const parts = mark.dataset.parts ? partsOf(mark) : [];
  return [...(parts.length ? [quote(mark, parts)] : []), ...byStatement(claims)];
}

function renderPanel() {
  const chosen = target();
  const stored = chosen?.dataset.home ? chosen : null; // a claim or a headline
  openMark = stored ? byId(stored.dataset.home) : chosen?.matches(".mark") ? chosen : null;
  for (const each of all(".lit, .chosen")) each.classList.remove("lit", "chosen");
  (openMark ?? chosen)?.closest("#others")?.setAttribute("open", "");
  panel.hidden = !openMark;
  if (!openMark) return;

  byId("shown").replaceChildren(...(stored?.matches(".headline") ? headlineView(stored) : markView(openMark, stored)));
  byId("panel-title").textContent = openMark.dataset.place;
  watchFrames(panel);
  panelBody.scrollTop = 0;
  for (const part of partsOf(openMark)) part.classList.add("lit");
  figureOf(openMark).classList.add("chosen");
}

// Scroll only if the bar or the panel would hide the sentence. Of one too long to fit, the mark is kept in sight.
function keepInSight(mark) {
  const boxes = [mark, ...partsOf(mark)].map((part) => part.getBoundingClientRect());
  const [top, bottom] = [Math.min(...boxes.map((box) => box.top)), Math.max(...boxes.map((box) => box.bottom))];
  const sheet = panel.getBoundingClientRect();
  const [from, to] = [byId("bar").offsetHeight + 8, (sheet.left > 0 ? innerHeight : sheet.top) - 8];
  keepInFrame(mark);
  if (top >= from && bottom <= to) return;
  const spare = to - from - (bottom - top);
  scrollBy(0, spare >= 0 ? top - from - spare / 3 : Math.max(top - from, boxes[0].bottom - to));
}

// Scrolls a wide table or formula sideways, so that a mark or its figure can be seen.
function keepInFrame(mark) {
  const figure = figureOf(mark);
  const frame = figure.closest(".wide");
  if (frame) frame.scrollLeft += figure.getBoundingClientRect().right - frame.getBoundingClientRect().right + 16;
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

// The address that the page shows. It is null until the page is laid out, and lags behind while the browser travels.
let shownAddress = null;

// Each entry of the history notes where the reader was, so that Back and a reload return there.
function notePlace() {
  if (shownAddress === location.href) history.replaceState({ page: scrollY, panel: panelBody.scrollTop }, "");
}

function setAddress(search, hash, replaces = false) {
  const isSame = search === location.search && hash === location.hash;
  notePlace();
  history[replaces || isSame ? "replaceState" : "pushState"](history.state, "", location.pathname + search + hash);
  shownAddress = location.href;
}

function go(search, hash, takesFocus = true) {
  setAddress(search, hash);
  showMenu(false);
  render();
  moveToTarget(takesFocus);
  notePlace();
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

// Shows an address that the browser has gone to, at the noted place if the reader has been there.
function arrive() {
  showMenu(location.search !== "" && location.hash === "");
  render();
  moveToTarget(true);
  if (history.state) {
    scrollTo(0, history.state.page);
    panelBody.scrollTop = history.state.panel;
  }
  shownAddress = location.href;
  notePlace();
}

async function copy(button, text) {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1200);
  } catch {
    prompt("Copy this:", text);
  }
}

document.addEventListener("click", (event) => {
  const figure = event.target.closest("[data-mark]"); // one inside a formula, which stands for its mark
  const control = figure ? byId(figure.dataset.mark) : event.target.closest("a[href^='#'], a[href^='?'], button");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.matches(".mark")) go(location.search, `#${control.dataset.parts ? control.id : control.dataset.opens}`);
  else if (control.hash) go(location.search, control.hash);
  else if (control.search) list(control.search);
  else if (control.dataset.step) step(Number(control.dataset.step));
  else if (control.dataset.copy) copy(control, control.dataset.copy);
  else if (control.id === "copy-link") copy(control, location.href);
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

// The evidence is a detour from its mark: Tab, at either end of it, returns there.
panel.addEventListener("keydown", (event) => {
  if (event.key !== "Tab") return;
  const stops = all("a[href], button, summary, [tabindex='0']", panel).filter((each) => each.checkVisibility());
  const ends = event.shiftKey ? [byId("panel-title"), stops[0]] : [stops.at(-1)];
  if (!ends.includes(event.target)) return;
  event.preventDefault();
  openMark.focus({ preventScroll: true });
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

let pause;
addEventListener("scroll", () => {
  clearTimeout(pause);
  pause = setTimeout(notePlace, 200); // Browsers limit how often the history may be written.
}, true);

history.scrollRestoration = "manual";
typesetAll();
render();
addEventListener("load", async () => {
  await document.fonts.ready; // Formulas change their size when their fonts have come.
  await new Promise((done) => setTimeout(done)); // The browser may first jump to the fragment, here and after a pasted link.
  watchFrames(document.querySelector("main"));
  arrive();
  addEventListener("popstate", () => setTimeout(arrive));
  document.body.classList.add("ready");
});
