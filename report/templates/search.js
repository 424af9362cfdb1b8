// Search: how well some words match what the reader has typed.

const SPELLINGS = {
  α: "alpha", β: "beta", γ: "gamma", δ: "delta", ε: "epsilon", θ: "theta", λ: "lambda", μ: "mu", π: "pi", σ: "sigma",
  φ: "phi", χ: "chi", "−": "-", "–": "-", "‖": "||", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "∞": "inf", "·": "*",
  "×": "x", "±": "+-", "’": "'", "′": "'", "√": "sqrt", "∇": "nabla",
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

// Gives the terms of a query. Spaces within a formula do not count: "f ** = f" is one term, and "T* critic" is two.
function termsOf(query) {
  return plainly(query)
    .replace(/\s+(?=[=*\/|<>+'()%])|(?<=[=\/|<>+(])\s+|(?<=[*'])\s+(?![a-z]{2})/g, "")
    .split(/\s+/)
    .filter(Boolean);
}

// Gives a pattern that finds a term at the start of a word or number, whatever its spacing. "90%" finds 90.2% too.
function patternOf(term) {
  const signs = [...term].map((sign) => (sign === "%" ? "(?:\\.\\d+)?\\s*%" : sign.replace(/[.*+?()[\]|]/, "\\$&")));
  const start = /^[a-z]/.test(term) ? "(?<![a-z])" : /^\d/.test(term) ? "(?<![\\d.])" : "";
  return new RegExp(start + signs.join("\\s*"));
}

// Gives a function that scores an entry, with 0 if it lacks any term. Its own words count for more than those behind
// it, a whole term for more than its stem, the whole query in one piece for most, and a short entry breaks a tie.
function scorer(terms) {
  const phrase = patternOf(terms.join(""));
  const ways = terms.map((term) => [patternOf(term), term.replace(/(?<=[a-z]{4})(?:age|ing|ed|s)$/, "")]);
  return ({ own, behind }) => {
    const scores = ways.map(([pattern, stem]) => {
      if (pattern.test(own)) return 4;
      return pattern.test(behind) ? 2 : Number(own.includes(stem) || behind.includes(stem));
    });
    if (scores.includes(0)) return 0;
    return scores.reduce((sum, each) => sum + each, phrase.test(own) ? 8 : phrase.test(behind) ? 3 : 0) + 1 / own.length;
  };
}
