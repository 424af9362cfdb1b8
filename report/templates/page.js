const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.getElementById("filters");
const dialog = document.querySelector("dialog");
const more = document.getElementById("more");

function filter() {
  const { search, ...facets } = Object.fromEntries(new FormData(form));
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const active = words.length > 0 || Object.values(facets).some(Boolean);
  for (const item of all("main [data-verdict]")) {
    const parts = item.matches(".claim") ? all(":scope > summary, .evidence > .note, .check b", item) : [item];
    const text = parts.map((part) => part.textContent).join(" ").toLowerCase();
    const fits = Object.entries(facets).every(([name, value]) => !value || item.dataset[name] === value);
    item.hidden = !(fits && words.every((word) => text.includes(word)));
  }
  for (const group of all("[data-group]")) group.hidden = active && !group.querySelector("[data-verdict]:not([hidden])");
  for (const button of all("[data-filter]")) button.ariaPressed = button.dataset.filter === facets.verdict;
  if (more && active) more.open = true;
  document.body.classList.toggle("filtered", active);
  form.querySelector("output").value = active ? `${all("main .claim:not([hidden])").length} shown` : "";
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  dialog.close();
  if (!target.offsetParent) {
    form.reset();
    filter();
  }
  if (target.matches("details")) target.open = true;
  target.scrollIntoView();
  target.querySelector(":scope > summary")?.focus();
}

function showEvidence(ids) {
  const copies = ids.map((id, index) => {
    const copy = document.getElementById(id).cloneNode(true);
    copy.removeAttribute("id");
    return Object.assign(copy, { hidden: false, open: index === 0 });
  });
  dialog.lastElementChild.replaceChildren(...copies);
  dialog.showModal();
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
  const control = event.target.closest("a[href^='#'], button");
  if (event.target === dialog) dialog.close();
  if (!control) return;
  if (control.dataset.claims) {
    event.preventDefault();
    showEvidence(control.dataset.claims.split(" "));
  } else if (control.hash) {
    reveal(control.hash);
  } else if (control.dataset.copy) {
    copy(control);
  } else if (control.dataset.filter) {
    form.verdict.value = form.verdict.value === control.dataset.filter ? "" : control.dataset.filter;
    filter();
  }
});
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("beforeprint", () => more && (more.open = true));
reveal(location.hash);
