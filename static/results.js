// Terms that explain themselves, and picking out one system's lines.
// Heard at the document, as live pages replace their parts.

const MARGIN = 8;

const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
tip.setAttribute("role", "tooltip");
document.body.append(tip);
let explained = null;

function explain(term) {
  explained = term;
  tip.hidden = !term;
  if (!term) return;
  tip.textContent = term.getAttribute("aria-description");
  const { left, bottom } = term.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
  tip.style.left = `${Math.max(MARGIN, Math.min(left, furthest))}px`;
  tip.style.top = `${bottom}px`;
}

function pickOut(pointedAt) {
  const pressed = [...document.querySelectorAll("[data-series][aria-pressed=true]")];
  const names = [pointedAt, ...pressed].filter(Boolean).map((each) => each.dataset.series);
  for (const part of document.querySelectorAll("g[data-series]")) {
    const picked = names.includes(part.dataset.series);
    part.classList.toggle("picked", picked);
    part.classList.toggle("faded", names.length > 0 && !picked);
  }
}

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    if (target !== tip) explain(target.closest("[data-term]"));
    pickOut(target.closest("[data-series]"));
  });
}
document.addEventListener("scroll", () => explain(explained?.isConnected ? explained : null), true);
document.addEventListener("keydown", ({ key }) => key === "Escape" && explain(null));
document.addEventListener("click", ({ target }) => {
  const key = target.closest("button[data-series]");
  key?.setAttribute("aria-pressed", key.getAttribute("aria-pressed") !== "true");
  if (key) pickOut(null);
});

// Boxes that nobody touched stay out of the address, so that it also covers systems added later.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.id !== "chooser") return;
  const has = new URLSearchParams(location.search);
  for (const name of ["system", "pool", "elastic"]) {
    const boxes = [...target.querySelectorAll(`[type=checkbox][name=${name}]`)];
    const untouched = !has.has(name) && boxes.every((box) => box.checked === box.defaultChecked);
    if (untouched) formData.delete(name);
  }
}, true);
