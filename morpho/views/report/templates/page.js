const tabs = [...document.querySelectorAll(".tab")];
const buttons = [...document.querySelectorAll("nav button")];

// A chart takes its width from the page, so it can be drawn only once its tab is showing.
function drawWhatShows() {
  for (const chart of document.querySelectorAll(".chart")) {
    const source = chart.querySelector("script");
    if (source && !chart.closest("[hidden]")) {
      const actions = { export: true, source: false, compiled: false, editor: false };
      const options = { renderer: "svg", actions, scaleFactor: 2, downloadFileName: chart.dataset.name };
      const spec = JSON.parse(source.textContent);
      source.remove();
      vegaEmbed(chart, spec, options);
    }
  }
  // Browsers allow few 3D contexts at once, so a hidden scene gives up its own.
  for (const frame of document.querySelectorAll("iframe")) {
    frame.srcdoc = frame.closest("[hidden]") ? "" : frame.dataset.scene;
  }
}

for (const chosen of buttons) {
  chosen.addEventListener("click", () => {
    buttons.forEach((button, place) => {
      button.setAttribute("aria-selected", button === chosen);
      tabs[place].hidden = button !== chosen;
    });
    drawWhatShows();
    window.dispatchEvent(new Event("resize"));
  });
}
drawWhatShows();
