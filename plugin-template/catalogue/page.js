"use strict";

// Letter case, accents and hyphens do not count, so "code review" finds code-review.
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[-_]/g, " ").toLowerCase();

function enableSearch(library) {
  const bar = library.querySelector(".search");
  const input = bar.querySelector("input");
  const cards = [...library.querySelectorAll(".cards li")].map((card) => ({ card, text: fold(card.textContent) }));
  const filter = () => {
    const words = fold(input.value).split(/\s+/).filter(Boolean);
    for (const { card, text } of cards) {
      card.hidden = !words.every((word) => text.includes(word));
    }
    for (const section of library.querySelectorAll("section")) {
      section.querySelector(".none").hidden = section.querySelector("li:not([hidden])") !== null;
      section.hidden = section.hasAttribute("data-only-found") && !words.length;
    }
    const shown = cards.filter(({ card }) => !card.hidden).length;
    bar.querySelector("span").textContent = words.length ? `${shown} of ${cards.length}` : "";
  };
  input.addEventListener("input", () => {
    const wasInside = library.getBoundingClientRect().top < 0;
    filter();
    if (wasInside) library.scrollIntoView();
  });
  bar.hidden = false;
  filter();
}

function enableCopy(button) {
  const command = button.previousElementSibling;
  const announcer = document.getElementById("announcer");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = announcer.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(command);
      button.textContent = announcer.textContent = "Selected";
    }
    setTimeout(() => {
      button.textContent = "Copy";
      announcer.textContent = "";
    }, 2000);
  });
  button.hidden = false;
}

// The page does not know at build time where it will be hosted.
function showAddress(word) {
  const url = new URL(word.dataset.folder, location.href);
  const path = decodeURIComponent(url.pathname).replace(/^\/(?=[A-Za-z]:)/, "");
  const address = (url.protocol === "file:" ? path : url.origin + url.pathname) + word.dataset.pin;
  word.textContent = /^[\w%+:./-]+$/.test(address) ? address : `'${address.replaceAll("'", "'\\''")}'`;
  document.querySelector(".unscripted").hidden = true;
}

document.querySelectorAll("[data-folder]").forEach(showAddress);
document.querySelectorAll(".library").forEach(enableSearch);
document.querySelectorAll(".command button").forEach(enableCopy);

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  const input = document.querySelector(".search input");
  if (input) {
    event.preventDefault();
    input.focus();
    input.select();
  }
});
