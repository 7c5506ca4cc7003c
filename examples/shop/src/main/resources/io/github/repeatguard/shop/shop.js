// A replayed page is the first response byte for byte, so whatever changes is fetched apart from it.
async function keepFresh(element, shown) {
  try {
    const response = await fetch(element.dataset.live);
    const html = await response.text();
    if (response.ok && html !== shown) {
      element.innerHTML = shown = html;
    }
  } catch {
    // The shop has stopped, or the page is being left; what was fetched last stays up.
  }
  setTimeout(keepFresh, 500, element, shown);
}

document.querySelectorAll("[data-live]").forEach(element => keepFresh(element));

// Pay stays enabled, since stopping a second click is the guard's job here.
addEventListener("submit", () => document.body.classList.add("paying"));
addEventListener("pageshow", () => document.body.classList.remove("paying"));
