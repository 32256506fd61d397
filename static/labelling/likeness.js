// Which groups a text likeliest belongs to, by the words and pairs of words that it shares.

const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}])+/gu;

export class Likeness {
  #features = new Map();

  /** Equally like groups keep their order. */
  likeliestFirst(groups, text) {
    const scored = groups.map((group) => [
      group,
      Math.max(...group.texts.map((each) => this.#dice(text, each))),
    ]);
    return scored.sort((a, b) => b[1] - a[1]).map(([group]) => group);
  }

  #dice(one, other) {
    const [mine, theirs] = [this.#featuresOf(one), this.#featuresOf(other)];
    let shared = 0;
    for (const feature of mine) shared += theirs.has(feature);
    return (2 * shared) / (mine.size + theirs.size || 1);
  }

  #featuresOf(text) {
    if (!this.#features.has(text)) {
      const words = text.toLowerCase().match(WORD) ?? [];
      const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
      this.#features.set(text, new Set([...words, ...pairs]));
    }
    return this.#features.get(text);
  }
}
