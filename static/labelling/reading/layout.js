// Lays out a task of long or rendered texts, as a conversation. Only such a task loads this folder.

import { byId, element } from "../dom.js";
import { fitFolds, fold, textBlock, words } from "./texts.js";

export { group, summary } from "./groups.js";

const GLIMPSE_PIXELS = 56; // Enough of the text above to show that there is some.
const STRIP_PIXELS = 68; // What reading.css keeps of the post at the top of a narrow screen.
const OPENING_PIXELS = 150; // A response's heading and first lines.

const main = document.querySelector("main");
const sideBySide = matchMedia("(min-width: 60rem)");
const caption = element("p", { className: "rated", hidden: true }, words.last);

let post;
/** The post's own turns, which keep their folds from one response to the next. */
let turns = [];
let isFitting = false;

await new Promise((onload, onerror) => {
  const href = new URL("reading.css", import.meta.url);
  document.head.append(element("link", { rel: "stylesheet", href, onload, onerror }));
});
byId("response").before(caption);
byId("group-tools").before(hintsButton());
// What sticks to an edge of the screen is placed by these heights.
const heights = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    main.style.setProperty(`--${target.id}`, `${target.offsetHeight}px`);
  }
});
for (const id of ["post", "tools"]) heights.observe(byId(id));

export function showPost(task) {
  const { context } = (post = task);
  main.classList.add("reading");
  main.classList.toggle("crowded", main.matches(".several, :has(.ratings > :nth-child(4))"));
  byId("context").parentElement.hidden = !context;
  byId("context").replaceChildren(context ? fold({ text: context, html: task.context_html }) : "");
  turns = turnsOf(task);
}

export function showResponse(item) {
  byId("turns").replaceChildren(...withReplies(turns, item));
  caption.hidden = !item?.earlier;
  if (item) byId("response").replaceChildren(item.text && textBlock(item));
}

/** The post keeps the turns that the responses share, and each goes on from there by itself. */
export function branch(responses) {
  const answered = Math.max(...responses.map(({ earlier = [] }) => earlier.length));
  const shared = Math.max(turns.length - answered, 1);
  byId("turns").replaceChildren(...turns.slice(0, shared));
  caption.hidden = true;
  return responses.map((response) => ({
    earlier: answered ? withReplies(turnsOf(post), response).slice(shared) : [],
    last: response.text && textBlock(response),
  }));
}

export function quote(item) {
  // Once for a whole list, when it is in the page.
  if (!isFitting) {
    queueMicrotask(() => {
      fitFolds();
      isFitting = false;
    });
  }
  isFitting = true;
  return fold(item);
}

/** A new conversation opens at its last turn, and a further response to it at that response. */
export function scroll({ isFirst } = {}) {
  fitFolds();
  scrollTo(0, 0);
  const [holder, last] = [byId("turns"), byId("turns").lastChild];
  const isNewConversation = isFirst || !caption.hidden;
  if (sideBySide.matches) {
    if (isNewConversation) holder.scrollTop = last.offsetTop - 2 * GLIMPSE_PIXELS;
    if (!main.matches(".comparing")) return; // A pair has the post above it on any screen.
  }
  const top = (part) => part.getBoundingClientRect().top;
  const card = byId("post").nextElementSibling.querySelector("section:not([hidden])");
  const isAsking = card === byId("asking");
  const buttons = ["questions", "feedback", "grouped", "tools"].map((id) => byId(id).offsetHeight);
  const room = innerHeight - buttons.reduce((sum, height) => sum + height);
  const toSeeOpening = top(card) + OPENING_PIXELS - room;
  const toSeeCard = top(card) - STRIP_PIXELS;
  const toSeeLastTurn = top(last) - GLIMPSE_PIXELS / 2;
  scrollTo(0, isAsking && isNewConversation ? Math.min(toSeeOpening, toSeeLastTurn) : toSeeCard);
}

function turnsOf({ turns: texts, turns_html: html, speakers }) {
  return texts.map((text, n) => {
    const role = speakers?.[n] ?? "user";
    const speaker = speakers && byId("turns").dataset[role];
    const isOpen = sideBySide.matches && n === texts.length - 1;
    return turn(role, speaker, fold({ text, html: html?.[n] }, { isOpen }));
  });
}

/** A system's earlier replies each follow one of the user's turns that end the post. */
function withReplies(drawn, response) {
  const replies = (response?.earlier ?? []).map((text, n) =>
    turn("assistant own", words.earlier, fold({ text, html: response.earlier_html?.[n] })),
  );
  const firstAnswered = drawn.length - 1 - replies.length;
  return drawn.flatMap((each, n) => [each, replies[n - firstAnswered]].filter(Boolean));
}

function turn(kind, speaker, text) {
  return element("div", { className: `turn ${kind}`, dataset: speaker && { speaker } }, text);
}

/** On a phone, many levels' descriptions leave little room to read, so they come on demand. */
function hintsButton() {
  const button = element("button", { className: "small hints", ariaPressed: false }, words.hints);
  button.onclick = () => (button.ariaPressed = main.classList.toggle("with-hints"));
  return button;
}
