import json
import os
import shutil
import signal
import stat

import pytest


def runs_in_the_client(theo, *argv, **options):
    return theo.where(*argv, **options)["pid"] == theo.clients[-1].pid


def test_one_process_serves_call_after_call_until_stopped(theo):
    assert not runs_in_the_client(theo)
    pid = theo.where()["pid"]
    assert theo.where(env={"THEO_SCENE": "other", "THEO_API_KEY": "k", "UNRELATED": "1"})["pid"] == pid
    assert theo.json("stop") == {"stopped": True, "pid": pid}
    theo.wait_for_end(pid)
    assert not theo.sockets()
    assert theo.json("stop") == {"stopped": False, "pid": None}


def test_clients_that_start_together_share_one_process(theo):
    clients = [theo.start("where", "--json") for _ in range(6)]
    readings = [json.loads(client.communicate()[0]) for client in clients]
    assert len({reading["about"]["pid"] for reading in readings}) == 1
    assert len({reading["id"] for reading in readings}) == 6


def test_each_cache_has_its_own_even_with_a_long_path(theo):
    long = {"THEO_CACHE": str(theo.folder / ("x" * 200))}
    pids = [theo.where()["pid"], theo.where(env=long)["pid"]]
    assert pids[0] != pids[1]
    assert [theo.where()["pid"], theo.where(env=long)["pid"]] == pids
    assert stat.S_IMODE(theo.sockets()[0].parent.stat().st_mode) == 0o700


def test_it_keeps_no_key_folder_or_pipe_of_its_caller(theo):
    reader, writer = os.pipe()
    secrets = dict.fromkeys(("THEO_API_KEY", "OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY"), "secret")
    about = theo.where(env=secrets | {"HF_HOME": "weights"}, pass_fds=[writer])
    os.close(writer)
    os.set_blocking(reader, False)
    assert os.read(reader, 1) == b""
    os.close(reader)
    assert "secret" not in about["environment"].values()
    assert about["environment"]["HF_HOME"] == str(theo.folder / "weights")
    assert about["own_cwd"] == "/"


def test_paths_are_those_of_each_client(theo):
    (elsewhere := theo.folder / "elsewhere").mkdir()
    first, second = theo.where(), theo.where("--scene", "s", cwd=elsewhere)
    assert (second["pid"], second["cwd"], second["scene"]) == (first["pid"], str(elsewhere), str(elsewhere / "s"))
    assert runs_in_the_client(theo, "/dev/stdin")


@pytest.mark.parametrize("variable", ["HF_HUB_OFFLINE", "THEO_DEVICE"])
def test_a_setting_that_affects_the_models_replaces_it(theo, variable):
    old, new = theo.where(), theo.where(env={variable: "changed"})
    assert new["environment"][variable] == "changed"
    assert new["pid"] not in (old["pid"], theo.clients[-1].pid)
    theo.wait_for_end(old["pid"])


def test_an_upgrade_replaces_it_and_lets_its_work_finish(theo):
    client, old = theo.start_slow_write()
    (theo.site / "theodolite" / "toolkit" / "reading.py").touch()
    new = theo.where()["pid"]
    assert new not in (old, theo.clients[-1].pid)
    theo.finish_slow_write()
    assert client.communicate()[0].startswith("Written.")
    theo.wait_for_end(old)
    assert theo.where()["pid"] == new


def test_it_ends_when_idle_but_not_when_busy(theo):
    theo.environment["THEO_IDLE_S"] = "0.1"
    client, busy = theo.start_slow_write()
    theo.wait_for_end(theo.where(env={"THEO_CACHE": str(theo.folder / "second")})["pid"])
    theo.finish_slow_write()
    assert client.wait() == 0
    theo.wait_for_end(busy)
    assert not theo.sockets()


def test_it_ends_when_its_cache_is_removed(theo):
    pid = theo.where()["pid"]
    shutil.rmtree(theo.cache)
    theo.wait_for_end(pid)
    assert not theo.sockets()


def test_a_slow_command_does_not_block_another(theo):
    client, pid = theo.start_slow_write()
    assert theo.where()["pid"] == pid
    assert client.poll() is None
    theo.finish_slow_write()
    assert client.wait() == 0
    assert (theo.folder / ".theo" / "scene.json").exists()


def test_a_command_whose_client_has_gone_stores_nothing(theo):
    client, pid = theo.start_slow_write(env={"THEO_IDLE_S": "0.1"})
    client.kill()
    client.wait()
    theo.finish_slow_write()
    theo.wait_for_end(pid)
    assert not (theo.folder / ".theo" / "scene.json").exists()
    assert not (theo.folder / ".theo" / "journal.jsonl").exists()


def test_a_command_is_not_run_again_if_the_process_dies(theo):
    client, pid = theo.start_slow_write("--json")
    os.kill(pid, signal.SIGKILL)
    theo.wait_for_end(pid)
    theo.finish_slow_write()
    assert json.loads(client.communicate()[0])["error"]["code"] == "resident_ended"
    assert client.returncode == 1
    assert (theo.folder / "started").read_text() == f"{pid}\n"
    assert not runs_in_the_client(theo)  # the dead socket does not stand in the way


def test_it_can_be_turned_off(theo):
    assert runs_in_the_client(theo, env={"THEO_RESIDENT": "0"})
    assert not theo.sockets()


@pytest.mark.parametrize("fault", ["open to others", "a link", "another's"])
def test_a_folder_that_is_not_private_is_not_used(theo, fault):
    folder = theo.runtime / f"theodolite-{os.getuid()}"
    folder.mkdir(0o700)
    if fault == "open to others":
        folder.chmod(0o755)
    elif fault == "a link":
        folder.symlink_to(folder.rename(theo.runtime / "target"))
    elif os.getuid() == 0:
        os.chown(folder, 12345, -1)
    else:
        pytest.skip("only root can give a folder away")
    assert runs_in_the_client(theo)
    assert not theo.sockets()


@pytest.mark.parametrize("source", ["raise SystemExit(1)", "pass"])
def test_a_failure_to_start_does_not_fail_the_command(theo, source):
    site = shutil.copytree(theo.site, theo.folder / "site")
    (site / "theodolite" / "cli" / "resident.py").write_text(source)
    assert runs_in_the_client(theo, env={"PYTHONPATH": str(site)})
