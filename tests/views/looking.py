"""Looking at what the window and a report show."""

import io
import json
import re
from contextlib import closing

from PIL import Image, ImageGrab

from morpho.parallel.worker import Worker
from morpho.views import window as window_view


def play_for_no_time(shared, stage):
    stage.seconds = window_view._SECONDS_ON_LAST_FRAME = 0
    return window_view._play_until_closed(shared, stage)


def first_window_frame(stage, display):
    """What the window shows when a stage begins to play. DISPLAY must be set."""
    with closing(Worker()) as window:
        assert window_view._survives(window, window_view._open)
        assert window_view._survives(window, play_for_no_time, stage)
        return ImageGrab.grab(xdisplay=display)


def viewer_picture(browser, frame):
    browser.execute_script("return arguments[0].contentWindow.paintFrame?.()", frame)
    return Image.open(io.BytesIO(frame.screenshot_as_png)).convert("RGB")


def charts_in(page):
    found = re.findall(
        r'data-name="(.*?)">\s*<script type="application/json">(.*?)</script>', page.read_text()
    )
    return {name: json.loads(spec) for name, spec in found}
