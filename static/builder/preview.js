// The criteria as a labeler gets them, to be tried on an example.

import { byId, showText } from "../labelling/dom.js";
import { listenForKeys } from "../labelling/keys.js";
import { Questions } from "../labelling/questions.js";

const questions = new Questions(byId("questions"));
let item;

export function draw(controls) {
  const { question, title } = controls[0].criterion;
  showText("only-question", controls.length > 1 ? "" : question || title);
  showText("tried", "", byId("tried").parentElement);
  questions.draw(controls, { answer, choose, draft() {} });
  item = { labels: controls.map(() => null) };
}

/** Leaves the focus in the form. */
export function turnTo(place) {
  if (item) ask(Math.min(place, item.labels.length - 1));
}

function ask(place) {
  const isOfPairs = Boolean(questions.controls[place].criterion.of_pairs);
  [byId("example").hidden, byId("example-pair").hidden] = [isOfPairs, !isOfPairs];
  questions.ask(item, place);
}

function choose(place) {
  ask(place);
  questions.focus();
}

function answer(label) {
  item.labels[questions.place] = label;
  if (!item.labels.includes(null)) {
    const given = questions.controls.map((control, place) => control.describe(item.labels[place]));
    showText("tried", given.join(" · "), byId("tried").parentElement);
    item = { labels: item.labels.map(() => null) };
  }
  choose(item.labels.indexOf(null));
}

listenForKeys(byId("preview"), questions);
