// A replayed page is the first response byte for byte, so the statement is fetched apart from it.
let shown;

async function refresh() {
  try {
    const response = await fetch("/statement");
    const html = await response.text();
    if (response.ok && html !== shown) {
      shown = html;
      document.getElementById("statement").innerHTML = html;
    }
  } catch {
    // The shop has stopped, or the page is being left; the last statement stays up.
  }
  setTimeout(refresh, 500);
}

refresh();
