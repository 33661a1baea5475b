"use strict";
const filters = document.getElementById("filters");
if (filters) {
  const boxes = [...filters.querySelectorAll("[type=checkbox]")];
  const search = filters.querySelector("[type=search]");
  const reset = document.getElementById("reset");
  const rules = [...document.querySelectorAll(".rule")].map((element) => ({
    element,
    unfolded: element.open,
    title: element.querySelector(".badge").textContent + " " + element.querySelector(".title").textContent,
    items: [...element.querySelectorAll("li")],
  }));
  const total = rules.reduce((sum, rule) => sum + rule.items.length, 0);
  let chosen = null; // the grid's button that narrows the list

  const apply = () => {
    const { root, category } = chosen ? chosen.dataset : {};
    const severities = boxes.filter((box) => box.checked).map((box) => box.value);
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    let shown = 0;
    for (const { element, unfolded, title, items } of rules) {
      const fits =
        severities.includes(element.dataset.severity) &&
        (category === undefined || category === element.dataset.category);
      for (const item of items) {
        const text = `${title} ${item.textContent}`.toLowerCase();
        const inRoot = root === undefined || root === item.dataset.root;
        item.hidden = !(fits && inRoot && words.every((word) => text.includes(word)));
      }
      const count = items.filter((item) => !item.hidden).length;
      element.hidden = !count;
      element.open = unfolded || Boolean(chosen) || words.length > 0;
      element.querySelector(".count").textContent = count;
      shown += count;
    }
    const place = [root === "." ? "the top folder" : root, category].filter(Boolean).join(", ");
    filters.querySelector("output").textContent = `Showing ${shown} of ${total}${place && `: ${place}`}`;
    reset.hidden = shown === total && !chosen;
  };

  const choose = (button) => {
    chosen?.setAttribute("aria-pressed", "false");
    chosen = button;
    chosen?.setAttribute("aria-pressed", "true");
    apply();
  };

  for (const button of document.querySelectorAll(".grid button")) {
    button.addEventListener("click", () => {
      choose(button === chosen ? null : button);
      if (chosen) filters.parentElement.scrollIntoView();
    });
  }
  reset.addEventListener("click", () => {
    for (const box of boxes) box.checked = true;
    search.value = "";
    choose(null);
  });
  filters.addEventListener("input", apply);
  addEventListener("beforeprint", () => rules.forEach((rule) => (rule.element.open = true)));
  filters.hidden = false;
  apply();
}
