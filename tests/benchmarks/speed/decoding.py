"""The same function as the peer's, and queries a second."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch

from smart_core import assets
from smart_core.analysis.box import WHOLE_CAR, preset_boxes
from smart_core.analysis.forces import integrate_forces
from smart_core.analysis.metrics import relative_l2
from smart_core.conditions import free_stream
from smart_core.data.store import CaseStore
from smart_core.model.config import PAPER_PRESETS
from smart_core.model.field import PredictedField
from smart_core.model.network import Smart
from smart_core.model.scope import Scope
from smart_core.model.trained import Normalisation, TrainedModel
from tests.benchmarks.speed.timing import DEVICE, medians

QUERIES = 16384 if DEVICE.type == "cpu" else 2**21  # of each kind
WAYS = {"": False, ", compiled": True} if DEVICE.type == "cuda" else {"": False}
CASE = CaseStore(assets.CORPUS).read(assets.case_name(27))  # held out


def tensor(array):
    return torch.tensor(array, dtype=torch.float32, device=DEVICE)[None]


def air_points(count):
    box = preset_boxes(CASE.mesh.bounds)[WHOLE_CAR]
    return (box.low + box.size * np.random.default_rng(0).random((count, 3))).astype(np.float32)


def paper_model(config, weights):
    network = Smart(config).to(DEVICE)
    network.load_state_dict(weights)
    inputs = {name: [-1, 1] for name in ("yaw", "fidelity")[: config.parameters]}
    scaling = Normalisation([0, 5, 6, 7], [0] * 8, [1] * 8, inputs)
    return TrainedModel(network, scaling, Scope({}, config.box, ("pressure", "velocity")), None)


def fields_of(model):
    """Each fast way by its label, and plain float32."""
    torch.compiler.reset()
    field = partial(PredictedField, model, CASE.sample, CASE.parameters)
    return {way: field(compiled=compiled) for way, compiled in WAYS.items()}, field(torch.float32)


@torch.inference_mode()
def parity(baseline):
    for name in ("paper-car", "paper-wing"):
        # A power of two for each side keeps the two ways of scaling a position bit for bit alike.
        box = ((-2.0, -2.0, 0.0), (6.0, 2.0, 2.0))
        config = replace(PAPER_PRESETS[name], box=box, latent_points=512, sampled_points=512)
        peer = baseline(config)
        geometry, queries = tensor(CASE.sample.points), tensor(air_points(1024))
        parameters = torch.rand(1, config.parameters, device=DEVICE)
        theirs = peer.decode(peer.encode(geometry, parameters), queries)
        ours = paper_model(config, peer.weights()).network(geometry, parameters, queries)
        print(
            f"{name}, with the weights of {peer.name}: outputs differ by at most "
            f"{(ours - theirs).abs().max():.1e}, and vary by {theirs.std(dim=1).mean():.1e}"
        )


@torch.inference_mode()
def queries_a_second(baseline):
    bundled = TrainedModel.load(assets.MODEL)
    bundled.network.to(DEVICE)
    fields, plain = fields_of(bundled)
    points, normals = (
        np.resize(rows, (QUERIES, 3)) for rows in (CASE.sample.points, CASE.sample.normals)
    )
    air = air_points(QUERIES)
    peer = baseline(PAPER_PRESETS["paper-car"])
    decode = peer.decoder(tensor(CASE.sample.points), tensor([]))
    queries = tensor(np.concatenate([points, air]))
    work = {"theirs": partial(decode, queries)}
    for way, field in fields.items():
        work[way, "surface"] = partial(field.surface, points, normals)
        work[way, "volume"] = partial(field.volume, air)
    seconds = medians(work)
    theirs = 2 * QUERIES / seconds["theirs"]
    print(f"The paper's car model in {peer.name}: {theirs:,.0f} queries a second")
    for way, field in fields.items():
        taken = {kind: seconds[way, kind] for kind in ("surface", "volume")}
        taken["half of each"] = sum(taken.values()) / 2
        for kind, each in taken.items():
            rate = QUERIES / each
            print(f"The bundled model{way}, {kind}: {rate:,.0f} ({rate / theirs:.1f} times)")
        print(f"Against float32: {deviation(field, plain)}")


def deviation(fast, plain):
    sample = CASE.sample

    def answers(method, *arrays):
        # As many as were timed, since few points are never compiled.
        repeated = (np.resize(rows, (max(QUERIES, len(rows)), 3)) for rows in arrays)
        return method(*repeated)[: len(arrays[0])]

    on_wall = [answers(field.surface, sample.points, sample.normals) for field in (fast, plain)]
    in_air = [answers(field.volume, CASE.volume_points[:16384])[:, 1:] for field in (fast, plain)]
    excess = np.subtract(*on_wall)
    drag = integrate_forces(sample.points, sample.area_vectors, excess, sample.frontal_area).cd
    return (
        f"Cp {relative_l2(*(each[:, 0] for each in on_wall)):.2%}, "
        f"velocity {relative_l2(*in_air):.2%} a component, Cd {drag:+.5f}"
    )


@torch.inference_mode()
def paper_models(baseline):
    count = QUERIES // 4
    air = air_points(count)
    for name in ("paper-car", "paper-ahmed", "paper-wing"):
        # Only decoding is timed, and the encoder's sample plays no part in that.
        config = replace(PAPER_PRESETS[name], sampled_points=256)
        peer = baseline(config)
        decode = peer.decoder(tensor(CASE.sample.points), tensor([1] * config.parameters))
        fields, plain = fields_of(paper_model(config, peer.weights()))
        work = {way: partial(field.volume, air) for way, field in fields.items()}
        seconds = medians({"theirs": partial(decode, tensor(air))} | work, 3)
        checked = air[:2048] if DEVICE.type == "cpu" else air
        for way, field in fields.items():
            # Without the free stream, which would hide the difference.
            answers = [
                each.volume(checked) - free_stream(CASE.parameters) for each in (field, plain)
            ]
            print(
                f"{name}{way}: {count / seconds[way]:,.0f} queries a second, "
                f"{seconds['theirs'] / seconds[way]:.2f} times {peer.name}; "
                f"{relative_l2(*(each[:, 1:] for each in answers)):.2%} from float32"
            )
