"""Jobs for the pool's tests. They have a module of their own so that a worker need import little."""

import os
import sys
import time


def fail_once(marker, how):
    if not marker.exists():
        marker.touch()
        os.kill(os.getpid(), how)
    print("a job may print")
    return "done"


def compile_slowly(marker, seconds):
    from morpho.support.compiling import compile_listeners

    with marker.open("a") as attempts:
        attempts.write("attempt")
    for listener in compile_listeners:
        listener()
    time.sleep(seconds)
    return "compiled"


def always_die(shared):
    os._exit(1)


def divide(shared, divisor):
    return shared / divisor


def read_input(shared):
    return sys.stdin.read()


def nap(shared, seconds):
    time.sleep(seconds)
    return os.getpid()
