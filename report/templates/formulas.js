// Formulas are typeset by KaTeX, which breaks a long one at its relations and operators.
// A piece that is still too wide scrolls, as a table does, and says so.

const KATEX_OPTIONS = {
  strict: "ignore",
  maxSize: 20, // in em: no text can make a gap wider than the page
  trust({ command }) {
    // `maths.py` wraps each claimed figure in \htmlData. A formula with a link or an image is shown as its source.
    if (command !== "\\htmlData") throw new Error(`${command} is not allowed`);
    return true;
  },
};

// Gives whether it worked. Otherwise the formula is left as it was.
function typeset(formula, tex) {
  const macros = { "\\qquad": "\\hskip2em\\allowbreak", "\\quad": "\\hskip1em\\allowbreak" };
  const displayMode = formula.matches(".displayed");
  try {
    formula.innerHTML = katex.renderToString(tex, { ...KATEX_OPTIONS, macros, displayMode });
    return true;
  } catch {
    return false;
  }
}

// A browser would start a line with the comma after a formula, unless the last piece stands in a span that cannot wrap.
function keepWithWhatFollows(formula) {
  const last = formula.querySelector(".katex-html > .katex-base:last-child");
  const span = Object.assign(document.createElement("span"), { className: "last-piece" });
  last?.replaceWith(span);
  span.append(last ?? "");
}

function typesetAll() {
  for (const formula of document.querySelectorAll(".formula")) {
    const { marked, marks } = formula.dataset;
    if (!(marked && typeset(formula, marked)) && !typeset(formula, formula.textContent)) formula.className = "tex";
    keepWithWhatFollows(formula);
    for (const figure of formula.querySelectorAll("[data-figure]")) {
      const mark = document.getElementById(marks.split(" ")[figure.dataset.figure]);
      mark.classList.add("in-formula");
      figure.dataset.mark = mark.id;
      figure.classList.add("marked", mark.classList[1]); // The second class of a mark is its standing.
    }
  }
}

// A frame that is too narrow for its content gets the class "wide", and can be scrolled by keyboard.
function markWide(frames) {
  const areWide = frames.map((frame) => frame.scrollWidth > frame.clientWidth + 2);
  frames.forEach((frame, index) => {
    frame.classList.toggle("wide", areWide[index]);
    if (areWide[index] && !frame.closest("[aria-hidden]")) frame.tabIndex = 0;
    else frame.removeAttribute("tabindex");
  });
}

const overflow = new ResizeObserver((changes) => requestAnimationFrame(() => markWide(changes.map((it) => it.target))));

// Paper cannot scroll, so each formula notes the width of its widest piece, by which print shrinks it to fit.
function watchFrames(root) {
  const formulas = [...root.querySelectorAll(".formula")];
  const widths = formulas.map((formula) => {
    const pieces = [...formula.querySelectorAll(".katex-base")].map((piece) => piece.scrollWidth);
    return Math.max(1, ...pieces) / parseFloat(getComputedStyle(formula).fontSize);
  });
  formulas.forEach((formula, index) => formula.style.setProperty("--widest", widths[index]));
  const frames = [...root.querySelectorAll(".scroll, .katex-base, pre")];
  markWide(frames);
  for (const frame of frames) overflow.observe(frame);
}
