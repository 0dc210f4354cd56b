// This only chooses, searches and sorts what the page already holds. Without it, everything is shown.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [setChoice, targetChoice, search] = ["set", "target", "search"].map(id => document.getElementById(id));

// offer fills a choice with the names of some parts, shows only the chosen part, and returns it.
function offer(choice, parts, wanted) {
  const chosen = wanted ?? parts.find(part => part.dataset.name === choice.value) ?? parts[0];
  choice.replaceChildren(...parts.map(part => new Option(part.dataset.name, part.dataset.name, false, part === chosen)));
  choice.parentNode.hidden = parts.length < 2;
  for (const part of parts) part.hidden = part !== chosen;
  return chosen;
}

// choose applies the reader's choices, or else those that bring a profile into view.
function choose(profile) {
  const set = offer(setChoice, all(".set"), profile?.closest(".set"));
  offer(targetChoice, all(".panel", set), profile?.closest(".panel"));
  const text = search.value.trim().toLowerCase();
  for (const other of all("#details details")) other.hidden = other !== profile && !other.dataset.name.toLowerCase().includes(text);
}

function follow(hash) {
  const profile = document.getElementById(hash.slice(1));
  if (!profile?.matches("details")) return;
  choose(profile);
  profile.open = true;
  profile.scrollIntoView();
}

if (search) {
  const choices = document.getElementById("choices");
  choices.hidden = false;
  search.oninput = setChoice.onchange = targetChoice.onchange = () => choose();
  choose();
  follow(location.hash);
  addEventListener("hashchange", () => follow(location.hash));
  addEventListener("click", event => follow(event.target.hash ?? ""));
}

// Sorting moves the rows themselves, so that the Tab key and a screen reader follow the new order.
for (const header of all(".sorts th")) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  button.onclick = () => {
    const table = header.closest("table"), sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const text = row => row.cells[header.cellIndex].textContent.trim();
    const number = row => parseFloat(text(row).replace(/^[[<]/, ""));
    const byText = (a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true });
    const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort(header.matches(".text") ? byText : byNumber));
    for (const other of all("th", table)) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  };
}

// There are six colours, so no more than six curves are shown at once.
for (const overlay of all(".overlay")) {
  const boxes = all("input", overlay);
  for (const box of boxes) {
    box.disabled = false;
    box.checked = "colour" in box.closest("span").dataset; // A browser may restore ticks on reloading.
  }
  overlay.onchange = ({ target }) => {
    const free = () => [..."012345"].find(colour => !overlay.querySelector(`[data-colour="${colour}"]`));
    const curve = target.closest("span");
    if (target.checked) curve.dataset.colour = free();
    else delete curve.dataset.colour;
    for (const box of boxes) box.disabled = !box.checked && !free();
  };
}
