// Quarto's search looks for the query as one phrase, and ranks every page alike. This one looks for each
// word, and puts the internals last. It takes the place of two functions of quarto-search.js.

const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function scoreOf(entry, query) {
  let score = 0;
  for (const word of query) {
    const hits = (words) => words.filter((one) => (word.length > 2 ? one.startsWith(word) : one === word)).length;
    const [title, section, text] = entry.words.map(hits);
    if (title + section + text === 0) return 0;
    score += 10 * Math.min(title, 1) + 6 * Math.min(section, 1) + Math.log1p(text);
  }
  const phrase = query.join(" ");
  const subject = wordsOf(entry.title.split(":")[0].replace(/^The /, "")).join(" ");
  const [, section, text] = entry.words.map((words) => ` ${words.join(" ")} `);
  const isOpening = entry.section === "";
  return score + 20 * (subject === phrase) + 3 * section.endsWith(` ${phrase} `) + 2 * text.includes(phrase) + isOpening;
}

function excerpt(entry, query) {
  const word = [...query].sort((a, b) => b.length - a.length).find((one) => entry.text.toLowerCase().includes(one));
  return word ? highlightMatch(word, entry.text) : entry.text.slice(0, 150);
}

document.addEventListener("DOMContentLoaded", () => {
  let entries;
  const withWords = (entry) => ({ ...entry, words: [entry.title, entry.section, entry.text].map(wordsOf) });
  window.readSearchData = () =>
    (entries ??= fetch(offsetURL("search.json")).then(async (reply) => (await reply.json()).map(withWords)));

  window.fuseSearch = (typed, all, { limit }) => {
    const query = wordsOf(typed);
    return all
      .map((entry) => ({ entry, score: scoreOf(entry, query), isLast: Boolean(entry.crumbs?.includes("Internals")) }))
      .filter(({ score }) => score > 0 && query.length > 0)
      .sort((a, b) => a.isLast - b.isLast || b.score - a.score)
      .slice(0, limit)
      .map(({ entry }) => ({ ...entry, text: excerpt(entry, query) }));
  };
});
