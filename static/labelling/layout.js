// Lays out a task of short plain texts. Any other gets reading/layout.js, which has the same parts.

import { isPair } from "./answers.js";
import { byId, element, showText } from "./dom.js";

// In bytes, by which a Chinese character counts for three letters.
const [LONG_TEXT, LONG_POST, LONG_MEMBER] = [300, 700, 70];
const LONG_RESPONSE = 140;
const GLIMPSE_PIXELS = 80; // About three lines.

const sizeOf = (text) => new TextEncoder().encode(text).length;
const isLong = (text) => sizeOf(text) > LONG_TEXT || text.split("\n").length > 4;

export async function layoutFor(task) {
  const layout = needsRoom(task) ? await import("./reading/layout.js") : plain;
  if (!byId("pair")) return layout;
  return (await import("./pairs/layout.js")).withPairs(layout, task);
}

function needsRoom({ post, turns, turns_html: html, responses }) {
  return (
    html ||
    sizeOf(post) > LONG_POST ||
    turns.some(isLong) ||
    responses
      .flatMap((item) => (isPair(item) ? [item.a, item.b] : item))
      .some(({ text, earlier }) => earlier || isLong(text))
  );
}

const typed = (text) => element("div", { className: "typed", dir: "auto" }, text);

const plain = {
  showPost({ turns, speakers, context }) {
    document.querySelector("main").classList.remove("reading");
    showText("context", context, byId("context").parentElement);
    const turn = (text, n) => {
      const dataset = speakers && { speaker: byId("turns").dataset[speakers[n]] };
      return element("p", { dir: "auto", dataset }, text);
    };
    byId("turns").replaceChildren(...turns.map(turn));
  },

  /** There is no item at a step that is about the whole task. */
  showResponse(item) {
    if (!item) return;
    byId("response").textContent = item.text;
    byId("response").classList.toggle("long", item.text.length > LONG_RESPONSE);
  },

  /** Draws responses that are to be shown together. Each is `{earlier, last}`, as elements. */
  branch: (responses) => responses.map(({ text }) => ({ earlier: [], last: text && typed(text) })),

  quote: ({ text }) => element("span", { className: "typed", dir: "auto" }, text),

  summary: ({ texts }) => texts.join("  /  "),

  /** `entry` makes the group's button or line from its summary. */
  group(group, groups, entry) {
    const className = sizeOf(group.texts[0]) > LONG_MEMBER ? "" : "clamped";
    return entry(element("span", { className, dir: "auto" }, this.summary(group)));
  },

  /** Where the post scrolls away, it makes room for the response and its questions. */
  scroll({ isFirst } = {}) {
    if (isFirst) {
      byId("context").scrollTop = 0;
      byId("turns").scrollTop = byId("turns").lastChild.offsetTop - GLIMPSE_PIXELS / 2;
    }
    scrollTo(0, 0);
    if (getComputedStyle(byId("post")).position !== "static") return;
    const { top, bottom } = byId("asking").getBoundingClientRect();
    const [toSeeAll, most] = [bottom - innerHeight, top - GLIMPSE_PIXELS];
    // A new post is read first, so a long response to it shows only its start.
    const toSeeStart = toSeeAll - byId("response").offsetHeight + GLIMPSE_PIXELS;
    scrollTo(0, Math.min(isFirst && toSeeAll > most ? toSeeStart : toSeeAll, most));
  },
};
