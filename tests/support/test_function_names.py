"""A function's name changes with whatever decides its results, and with nothing else."""

import os
import subprocess
import sys
import textwrap
from types import ModuleType

import pytest

from morpho.support.marks.function_names import name_of

HEAD = """
import argparse, collections, dataclasses, enum, fractions, functools, math, pathlib, re, typing
import numpy as np
"""

# Each defines f, whose results depend on K.
SENSITIVE = {
    "constant": "f = lambda x: x + K",
    "nested code": "f = lambda x: sum(K * each for each in [x])",
    "closure's list": "f = (lambda w: lambda x: w[0] * x)([K])",
    "middle of an array": "w = np.zeros(5000); w[2500] = K\nf = lambda x: w.sum() * x",
    "array's method": "f = np.array([K]).dot",
    "dict": "w = {'a': {'b': K}}\nf = lambda x: w['a']['b'] * x",
    "set": "w = {'a', 'b', 'c', str(K)}\nf = lambda x: '1' in w",
    "default": "def f(x, w=[K]): return w[0] * x",
    "keyword default": "def f(x, *, w=K): return w * x",
    "copied default": "def f(x, w=[K, 0]):\n w = list(w); w[1] = x\n return sum(w)",
    "partial's function": "f = functools.partial(lambda w, x: w * x + K, 1)",
    "partial's array": "f = functools.partial(np.dot, np.array([K]))",
    "helper's global": "w = K\ndef g(x): return w * x if x < 2 else g(x - 1)\nf = lambda x: g(x)",
    "cached helper": "g = functools.cache(lambda x: K * x)\nf = lambda x: g(x)",
    "library function": "g = [np.min, np.max][K - 1]\nf = lambda x: g([x, 0])",
    "library object": "w = fractions.Fraction(K, 3)\nf = lambda x: w * x",
    "pattern": "w = re.compile('K')\nf = lambda x: w.match(str(x))",
    "installed function": "g = {'__file__': '/site-packages/g.py'}; exec('f = lambda x: K', g); f = g['f']",
    "path": "w = pathlib.Path(f'/data/{K}/w.npy')\nf = lambda x: len(str(w))",
    "option": "o = argparse.Namespace(w=K)\nf = lambda x: o.w * x",
    "enum": "E = enum.Enum('E', 'a b', module=__name__); e = E(K)\nf = lambda x: e is E.a",
    "named tuple": "class T(typing.NamedTuple):\n w: int\nt = T(K)\nf = lambda x: t.w * x",
    "method": "class A:\n def __init__(s, w): s.w = w\n def f(s, x): return s.w * x\nf = A([K]).f",
    "callable": """
        @dataclasses.dataclass(slots=True)
        class A:
            w: int
            def __call__(s, x): return s.w * x
        f = A(K)""",
    "base class": """
        class A:
            def f(s, x): return K * x
        class B(A):
            def f(s, x): return super().f(x)
        f = B().f""",
    "class made within": "class A:\n def __init__(s): s.w = K\nf = lambda x: A().w",
    "setter": """
        class A:
            def __init__(s, w): s.set_weight(w)
            def set_weight(s, w): s.w = w
            def __call__(s, x): return s.w * x
        f = A(K)""",
    "order of helpers": """
        terms = [lambda x: max(x, 0), lambda x: min(x, 0)][:: 3 - 2 * K]
        f = lambda x: [term(x) for term in terms]""",
    "long chain": """
        class Node:
            pass
        first = last = Node()
        for _ in range(300):
            last.next = Node(); last.next.back = last; last = last.next
        last.w = K
        f = lambda x: bool(first)""",
    # The rest also change something each time that they are called.
    "global counter": "n = 0\ndef f(x):\n global n; n += 1\n return K * x + 0 * n",
    "closure's counter": """
        def make(w, n=0):
            def f(x):
                nonlocal n; n += 1
                return w * x
            return f
        f = make(K)""",
    "counter in a list": "n = [0]\ndef f(x):\n n[0] += 1\n return K",
    "counter beside a weight": "w = {'n': 0, 'w': K}\ndef f(x):\n w['n'] += 1\n return w['w']",
    "counter on the function": "def f(x):\n f.n += 1\n return K\nf.n = 0",
    "log": "log = []\ndef g(x): log.append(x)\ndef f(x):\n g(x)\n return K + 0 * len(log)",
    "logs": "logs = collections.defaultdict(list)\ndef f(x):\n logs[x].append(x)\n return K",
    "partial's log": "def g(log, w, x):\n log.append(x)\n return w\nf = functools.partial(g, [], [K])",
    "cache": "def f(x, seen={}):\n if x not in seen: seen[math.floor(x)] = K\n return seen[x]",
    "object's state": """
        class A:
            def __init__(s, w): s.w, s.n, s.log = w, 0, []
            @functools.cached_property
            def double(s): return 2 * s.w
            def __call__(s, x):
                s.n += 1; s.log.append(x)
                return s.double * x
        f = A(K)""",
}


def defined(source, k=1, file="one.py", blank_lines=0):
    module = ModuleType("users_script")
    module.__file__ = file
    text = "\n" * blank_lines + HEAD + textwrap.dedent(source).replace("K", str(k))
    sys.modules[module.__name__] = module
    exec(compile(text, file, "exec"), vars(module))
    return module.f


@pytest.fixture(autouse=True)
def forget_the_script():
    yield
    sys.modules.pop("users_script", None)


@pytest.mark.parametrize("case", SENSITIVE)
def test_a_name_tells_what_decides_the_results_from_what_does_not(case):
    name = name_of(function := defined(SENSITIVE[case]))
    function(3)
    assert name_of(function) == name
    assert name_of(defined(SENSITIVE[case], file="elsewhere/two.py", blank_lines=7)) == name
    assert name_of(defined(SENSITIVE[case], k=2)) != name


def test_the_order_of_operations_counts():
    assert name_of(lambda x: x[0] - x[1]) != name_of(lambda x: x[1] - x[0])


@pytest.mark.parametrize(
    "source",
    [
        "o = argparse.Namespace(w=1, generations=K)\nf = lambda x: o.w * x",
        "o = {'w': 1, 'generations': K}\nf = lambda x: o['w'] * x",
        "w = np.exp([1.0, 2.0]) * (1 + K * 2e-16)\nv = float(w[0])\nf = lambda x: v * w * x",
        "def f(x):\n 'Version K.'\n return x  # K",
    ],
)
def test_what_a_function_does_not_read_does_not_count(source):
    assert name_of(defined(source, k=1)) == name_of(defined(source, k=2))


def test_a_helper_in_the_user_s_other_module_counts(monkeypatch):
    def name(k):
        monkeypatch.setitem(sys.modules, "users_helpers", helpers := ModuleType("users_helpers"))
        exec(f"def g(x): return {k} * x", vars(helpers))
        return name_of(defined("import users_helpers\nf = lambda x: users_helpers.g(x)"))

    assert name(1) == name(1) != name(2)


def test_names_are_the_same_in_a_process_with_other_hashes():
    source = (
        "w = {k: {k, 'z'} for k in set('abcdefgh')}\nf = lambda x: w[x] if x in {'p', 'q', 'r'} else len(x)"
    )
    script = f"from morpho.support.marks.function_names import name_of\n{source}\nprint(name_of(f))"
    result = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
    )
    assert result.stdout.strip() == name_of(defined(source))
