import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlparse

import numpy as np
import pytest
from huggingface_hub import constants

from smart_core import SmartError, Surrogate
from smart_core.analysis import protocols
from smart_core.cli import data, evaluate, train
from smart_core.data.store import CaseStore
from tests import layouts
from tests.helpers import TINY_FLAGS

COMMIT = "a" * 40


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ahmedml")
    for number in (1, 2, 4, 5):
        layouts.ahmedml(folder, number, layouts.ahmed(0.03 * number))
    return folder


@pytest.fixture
def hub(raw, monkeypatch):
    """A stand-in for Hugging Face on this machine. Gives the files that it has sent."""
    files = {path.relative_to(raw).as_posix(): path.read_bytes() for path in raw.rglob("*.*")}
    sent, refused = [], set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self, with_body=True):
            path = urlparse(self.path).path
            name = path.partition(f"/resolve/{COMMIT}/")[2]
            if name:
                body = files[name]
            elif "/tree/" in path:
                listing = [
                    {"type": "file", "path": n, "size": len(b), "oid": hashlib.sha1(b).hexdigest()}
                    for n, b in files.items()
                ]
                body = json.dumps(listing).encode()
            else:
                siblings = [{"rfilename": name} for name in files]
                body = json.dumps({"id": "x", "sha": COMMIT, "siblings": siblings}).encode()
            self.send_response(403 if name in refused else 200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            if with_body:
                self.wfile.write(body)
                sent.extend([name] if name and name not in refused else [])

        def do_HEAD(self):
            self.do_GET(with_body=False)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        # The environment may hold one so long that the HTTP client overflows.
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        Thread(target=server.serve_forever, daemon=True).start()
        yield sent, refused
        server.shutdown()


def test_download_fetches_the_chosen_cases_and_resumes(command, hub, raw, tmp_path):
    sent, refused = hub
    refused.add("run_2/boundary_2.vtp")
    arguments = (data, "download", "ahmedml", tmp_path, "--no-volume", "--cases")
    status, _, err = command(*arguments, "1-2")
    assert (status, "neashton/ahmedml: not fetched" in err) == (1, True)
    refused.clear()
    assert command(*arguments, "1-2")[0] == 0
    wanted = [f"run_{n}/{name}" for n in (1, 2) for name in (f"ahmed_{n}.stl", f"boundary_{n}.vtp")]
    assert sorted(sent) == wanted, "each once, and no other"
    assert all((tmp_path / name).read_bytes() == (raw / name).read_bytes() for name in wanted)
    assert "gave no case 3" in command(*arguments, "2,3")[2]
    assert "--cases takes" in command(*arguments, "x")[2]


def test_convert_lists_broken_cases_caps_points_and_resumes(command, tmp_path):
    folder, store = tmp_path / "raw", CaseStore(tmp_path / "store")
    for number in (1, 2, 4, 5, 6):
        layouts.ahmedml(folder, number)
    cut = folder / "run_2/boundary_2.vtp"
    whole = cut.read_bytes()
    cut.write_bytes(whole[:3000])
    (folder / "run_5/volume_5.vtu").unlink()
    (folder / "run_6/boundary_6.vtp").unlink()
    arguments = (data, "convert", folder, store.folder, "--most-points", 1000)
    status, _, err = command(*arguments, "--workers", 2)
    assert (status, store.names()) == (1, ["run_1", "run_4"])
    for cause in ("boundary_2.vtp: cut off", "has no volume file", "boundary_6.vtp: no such file"):
        assert cause in err
    case = store.read("run_1")
    assert (len(case.surface), len(case.volume)) == (1000, 1000)
    assert case.wall.areas.sum() == pytest.approx(case.sample.wetted_area, rel=0.15)
    cut.write_bytes(whole)
    assert "Converting 3 of 5" in command(*arguments)[2]
    assert "2 train, 1 test" in command(data, "describe", store.folder)[1]


@pytest.fixture(scope="module")
def run(raw, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train.app(
        [*map(str, (raw, "--out", folder, "--steps", 60, *TINY_FLAGS))], standalone_mode=False
    )
    return folder


def test_train_converts_a_raw_folder_and_keeps_its_split_and_wind(run, raw):
    surrogate = Surrogate.load(run / "model.safetensors")
    assert surrogate.model.training["cases"]["test"] == ["run_1"]
    flow = surrogate.predict(raw / "run_1/ahmed_1.stl")
    assert flow.reynolds == pytest.approx(1.044 / 3.75e-7, rel=0.01)
    assert flow.interval("cd")[0] < flow.cd < flow.interval("cd")[1]
    with pytest.raises(SmartError, match="yaw 10°"):
        surrogate.predict(raw / "run_1/ahmed_1.stl", yaw=10)


def test_eval_runs_the_four_protocols_whatever_the_chunks(command, run, tmp_path, monkeypatch):
    arguments = (evaluate, run / "cases", "--model", run / "model.safetensors", "--split", "all")
    status, table, _ = command(*arguments, "--out", tmp_path)
    result = json.loads((tmp_path / "evaluation.json").read_text())
    assert (status, list(result["protocols"])) == (0, ["subsample", "full", "uniform", "rear"])
    assert f"{100 * result['protocols']['rear']['velocity_vector']:.3g}" in table
    assert result["forces"]["cd"].keys() == {"mean_error", "r2", "spearman"}
    assert (tmp_path / "forces.png").stat().st_size > 5000
    monkeypatch.setattr(protocols, "POINTS", 500)
    monkeypatch.setattr(protocols, "CHUNK_POINTS", 700)
    chunked = json.loads(command(*arguments, "--json")[1])["protocols"]
    for name in ("full", "uniform", "rear"):
        assert chunked[name]["pressure"] == pytest.approx(
            result["protocols"][name]["pressure"], rel=0.02
        )
        assert chunked[name]["velocity_vector"] == pytest.approx(
            result["protocols"][name]["velocity_vector"], rel=0.02
        )


def test_eval_counts_absolute_pressure_as_the_paper_does(command, tmp_path):
    flow = layouts.shift_suv(tmp_path)
    result = json.loads(command(evaluate, tmp_path, "--json", "--protocol", "full")[1])
    errors = result["protocols"]["full"]
    gauge = np.sqrt(np.mean((flow.surface("p")["p"] - flow.ambient) ** 2))
    assert errors["pressure_as_stored"] == pytest.approx(
        errors["pressure"] * gauge / flow.ambient, rel=0.02
    )
