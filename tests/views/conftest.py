import os
import shutil
import subprocess

import pytest
from selenium import webdriver

# With no graphics card, a 3D scene would keep every core busy and hold up each request to the browser.
# So a scene plays on as usual, but WebGL paints a frame of it only when the test calls paintFrame().
PAINT_ON_DEMAND = """{
  let isPainting = false;
  const webgl = WebGL2RenderingContext.prototype;
  for (const name of Object.keys(webgl).filter((name) => /^(clear$|draw(Arrays|Elements))/.test(name))) {
    const paint = webgl[name];
    webgl[name] = function (...values) {
      if (isPainting) paint.apply(this, values);
    };
  }
  window.paintFrame = () => {
    isPainting = true;
    return new Promise((done) => requestAnimationFrame(() => setTimeout(() => done((isPainting = false)))));
  };
}"""


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs Chromium and its driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless enable-unsafe-swiftshader disable-background-networking disable-component-update"
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*flags.split(), "host-resolver-rules=MAP * ~NOTFOUND", *["no-sandbox"] * is_root]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": PAINT_ON_DEMAND})
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


@pytest.fixture
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-noreset"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def small_frames(monkeypatch):
    """A video's time goes mostly into drawing its pixels."""
    monkeypatch.setattr("morpho.views.film.SIZE", (160, 96))
