"""Printing a flow's numbers."""

import json

from smart_core.export import summary
from smart_core.flow import Flow


def print_result(flow: Flow, as_json: bool) -> None:
    facts = summary(flow)
    print(json.dumps(facts) if as_json else _as_text(flow, facts), flush=True)


def _as_text(flow: Flow, facts: dict) -> str:
    lines = [
        "{file}: Cd {cd:.3f}, Cl {cl:.3f} ({origin})".format(**facts),
        "Drag {drag:.4g} N, lift {lift:.4g} N at {speed:g} m/s, yaw {yaw:g}°".format(**facts),
        "Frontal area {frontal_area:.3g} m², Reynolds number {reynolds:.2g}".format(**facts),
        flow.geometry.description,
    ]
    if flow.trust:
        lines.append("; ".join([f"Trust: {flow.trust.level}", *flow.trust.reasons]))
    return "\n  ".join(lines)
