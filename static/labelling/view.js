// Draws the page. Every text goes in as text, never as markup.

// All digits and letters but N, Z and H, which have other uses.
const GROUP_KEYS = "123456789ABCDEFGIJKLMOPQRSTUVWXY";
const LONG_RESPONSE = 140;

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const { dataset, ...rest } = properties;
  const made = Object.assign(document.createElement(tag), rest);
  Object.assign(made.dataset, dataset);
  made.append(...children);
  return made;
}

export function showStep(name) {
  for (const part of document.querySelectorAll("[data-steps]")) {
    part.hidden = !part.dataset.steps.split(" ").includes(name);
  }
}

export function showPost(turns) {
  byId("turns").replaceChildren(...turns.map((turn) => element("p", { dir: "auto" }, turn)));
}

export function scrollToLastTurn() {
  byId("turns").scrollTop = byId("turns").scrollHeight;
}

export function showSheet(sheet, levelName) {
  const { name, item, done, total } = sheet.step;
  const { groups } = sheet;
  showStep(name);
  if (item) {
    byId("response").textContent = item.text;
    byId("response").classList.toggle("long", item.text.length > LONG_RESPONSE);
    byId("count").textContent = `${done + 1} / ${total}`;
    Object.assign(byId("progress"), { max: total, value: done });
  }
  byId("groups").replaceChildren(...Array.from(groups, groupButton));
  byId("meanings")?.replaceChildren(groups.size);
  byId("undo").disabled = !sheet.canUndo;
  byId("given").open = name === "review";
  const rated = sheet.items.filter(({ label }) => label !== null);
  byId("answers").replaceChildren(...rated.map((each) => answerRow(each, levelName)));
}

export function showSaving(state) {
  for (const each of byId("saving").children) each.hidden = each.dataset.saving !== state;
}

export function showRefusal(message) {
  Object.assign(byId("refusal"), { textContent: message, hidden: !message });
}

export function showConflicts(conflicts, sheet, levelName) {
  const describe = ({ label, meaning }) =>
    [label === null ? "–" : levelName(label), meaning && `#${groupKey(meaning)}`].join(" ").trim();
  const lines = Array.from(conflicts.values(), (stored) =>
    element("li", {}, `${sheet.item(stored.response).text} → ${describe(stored)}`),
  );
  byId("conflicts").replaceChildren(...lines);
  byId("conflict").hidden = lines.length === 0;
}

export function showRetryTime(time) {
  const format = { dateStyle: "medium", timeStyle: "short" };
  byId("retry-at").textContent = new Date(time).toLocaleString(document.documentElement.lang, format);
}

export function showGuidelines() {
  byId("guidelines").showModal();
}

const groupKey = (meaning) => GROUP_KEYS[meaning - 1] ?? String(meaning);

function groupButton([meaning, items]) {
  const key = groupKey(meaning);
  const texts = items.map(({ text }) => text).join("  /  ");
  return element(
    "button",
    { title: texts, dataset: { action: "group", value: meaning, key: key.toLowerCase() } },
    element("kbd", {}, key),
    element("span", {}, texts),
  );
}

function answerRow({ id, text, label, meaning }, levelName) {
  const button = (action, caption) =>
    element("button", { className: "small", dataset: { action, value: id } }, caption);
  return element(
    "li",
    {},
    element("span", { className: "typed" }, text),
    ...(meaning === null ? [] : [button("groupAgain", `#${groupKey(meaning)}`)]),
    button("rateAgain", levelName(label)),
  );
}
