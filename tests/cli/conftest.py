"""Runs `theo` as a user does, from a copy of the package that also has the commands in probes.py."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import PIPE

import pytest

import theodolite


class Theo:
    def __init__(self, folder, site, runtime):
        self.folder, self.site, self.runtime = folder, site, runtime
        self.cache = folder / "cache"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("THEO_")}
        self.environment |= {"THEO_CACHE": str(self.cache), "PYTHONPATH": str(site), "XDG_RUNTIME_DIR": str(runtime)}
        self.environment["THEO_DETECTOR"] = "detr"
        self.clients = []
        self.caches = set()

    def start(self, *argv, env=(), **options):
        environment = self.environment | dict(env)
        self.caches.add(environment["THEO_CACHE"])
        options = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "cwd": self.folder, "encoding": "utf-8"} | options
        command = [sys.executable, "-m", "theodolite", *map(str, argv)]
        self.clients.append(subprocess.Popen(command, env=environment, **options))
        return self.clients[-1]

    def __call__(self, *argv, stdin="", **options):
        client = self.start(*argv, **options)
        stdout, stderr = client.communicate(stdin, timeout=1200)
        return subprocess.CompletedProcess(argv, client.returncode, stdout, stderr)

    def json(self, *argv, **options):
        done = self(*argv, "--json", **options)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return json.loads(done.stdout)

    def where(self, *argv, **options):
        return self.json("where", *argv, **options)["about"]

    def start_slow_write(self, *argv, **options):
        """The client, and the id of the process that has begun its command."""
        client, started = self.start("slow-write", *argv, **options), self.folder / "started"
        self.wait_until(lambda: started.exists() and started.read_text())
        return client, int(started.read_text())

    def finish_slow_write(self):
        (self.folder / "go").touch()

    def sockets(self):
        return list(self.runtime.glob("*/*.sock"))

    def wait_for_end(self, pid):
        def ended():
            state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
            return state.strip()[:1] in ("", "Z")

        self.wait_until(ended)

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    def close(self):
        self.finish_slow_write()
        for client in self.clients:
            with client:
                client.kill()
        for cache in list(self.caches):
            if self.sockets():
                self("stop", env={"THEO_CACHE": cache})


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    package = shutil.copytree(Path(theodolite.__file__).parent, folder / "theodolite")
    shutil.copy(Path(__file__).with_name("probes.py"), package)
    with (package / "toolkit" / "table.py").open("a") as table:
        table.write("\nfrom theodolite.probes import PROBES\nCOMMANDS.update(PROBES)\n")
    return folder


@pytest.fixture
def theo(tmp_path, site):
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:  # a socket's path must be short
        running = Theo(tmp_path, site, Path(runtime))
        yield running
        running.close()


@pytest.fixture(params=["resident", "in-process"])
def either(request, theo):
    theo.environment["THEO_RESIDENT"] = "1" if request.param == "resident" else "0"
    return theo
