// Adds pairs to a layout of single responses. Only a campaign that has pairs loads this folder.

import { isPair } from "../answers.js";
import { byId, element } from "../dom.js";

const main = document.querySelector("main");

// Where B is below A, the buttons stay below both until B has been on the screen.
const secondText = new IntersectionObserver(
  (entries) => entries.at(-1).isIntersecting && main.classList.remove("half-read"),
  { rootMargin: "0px 0px -30%" },
);

export function withPairs(layout, { responses }) {
  const hasOnlyPairs = responses.every(isPair);
  return {
    ...layout,

    showResponse(item) {
      const isShown = Boolean(item) && isPair(item);
      secondText.disconnect();
      main.classList.toggle("comparing", isShown || hasOnlyPairs);
      main.classList.toggle("half-read", isShown);
      if (isShown) showPair(item, layout);
      else layout.showResponse(item);
    },

    quote: (item) => (isPair(item) ? quotePair(item, layout) : layout.quote(item)),
  };
}

function showPair({ a, b }, layout) {
  const pair = byId("pair").content.firstElementChild.cloneNode(true);
  const sides = [...pair.children];
  layout.branch([a, b]).forEach(({ earlier, last }, n) => {
    sides[n].querySelector(".earlier").append(...earlier);
    sides[n].querySelector(".last").append(last);
    sides[n].querySelector("button").onclick = ({ currentTarget }) => {
      currentTarget.blur(); // Left in focus, it would take the space that is meant to scroll.
      sides[1 - n].scrollIntoView();
    };
  });
  byId("response").replaceChildren(pair);
  secondText.observe(sides[1].querySelector(".last"));
}

function quotePair({ a, b }, layout) {
  const titles = byId("pair").content.querySelectorAll("h2");
  const side = (response, n) =>
    element("div", {}, element("small", {}, titles[n].textContent), layout.quote(response));
  return element("div", { className: "sides quoted" }, ...[a, b].map(side));
}
