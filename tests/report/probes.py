"""Questions that the tests put to a page, in JavaScript."""

# The open mark and all of its sentence are on the screen, and neither the bar nor the panel covers them.
SENTENCE_IN_SIGHT = """[...document.querySelectorAll(".lit, .chosen")]
    .flatMap((part) => [...part.getClientRects()])
    .map((box) => document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)?.closest("main"))
    .reduce((all, hit) => Boolean(hit) && (all ?? true), null)"""

# Clicks on each mark, and tells what the page then shows.
EVERY_MARK = """() => {
    const select = (selector) => [...document.querySelectorAll(selector)];
    const inSight = (part) => {  // A formula also holds its MathML and its TeX, for a screen reader.
        const copy = part.cloneNode(true);
        for (const hidden of copy.querySelectorAll(".katex-mathml")) hidden.remove();
        return copy.textContent;
    };
    const words = (selector) => select(selector).map(inSight).join("").replace(/\\s/g, "");
    const marks = [];
    let last = null;
    for (const each of select("main .mark, main [data-part]")) {
        if (each.dataset.part) last = each;
        else marks.push([each, each.matches(".row *") ? each : (each.querySelector("[data-part]") ?? last)]);
    }
    return marks.map(([mark, before]) => {
        mark.click();
        const box = mark.getBoundingClientRect();
        return {
            id: mark.id,
            in_sight: box.top >= 0 && box.top < innerHeight && !document.getElementById("panel").hidden,
            follows_the_lit_words: before.matches(".lit"),
            document: mark.closest(".reading").querySelector("[id^=text-]").id.slice("text-".length),
            sentences: select("main [data-part].lit").map((each) => Number(each.dataset.part)),
            lit: words("main [data-part].lit"),
            quoted: words("#shown > blockquote [data-part]"),
            shown: select("#shown .claim").map((each) => each.dataset.claim),
        };
    });
}"""

DEAD_LINKS = """[...document.querySelectorAll("a[href^='#']")].map((link) => link.hash)
    .filter((hash) => !document.getElementById(decodeURIComponent(hash.slice(1))))"""

REPEATED_IDS = """[...document.querySelectorAll("[id]")]
    .filter((each) => document.getElementById(each.id) !== each).map((each) => each.id)"""

# The formulas with a piece that runs off the page or out of its frame, and has no cue to scroll.
CUT_OFF = """[...document.querySelectorAll(".katex-base")].filter((piece) => {
    if (!piece.checkVisibility()) return false;
    const frame = piece.closest(".wide");
    const cue = frame && getComputedStyle(frame, "::before");
    const scrolls = frame && getComputedStyle(frame).overflowX === "auto";
    if (scrolls && cue.display !== "none" && cue.content.includes("Scroll")) return false;
    const isOffThePage = piece.getBoundingClientRect().right > document.documentElement.clientWidth;
    return isOffThePage || piece.scrollWidth > piece.clientWidth + 2;
}).map((piece) => piece.closest(".formula").querySelector("annotation").textContent)"""
