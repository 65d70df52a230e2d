"""Printing a flow's numbers."""

import json

from smart_core.flow import Flow


def print_result(flow: Flow, as_json: bool) -> None:
    print(json.dumps(flow.summary) if as_json else _as_text(flow, flow.summary), flush=True)


def _as_text(flow: Flow, facts: dict) -> str:
    settings = "".join(f", {name} {value:g}" for name, value in flow.conditions.settings)
    lines = [
        "{file}: Cd {cd:.3f}, Cl {cl:.3f} ({origin})".format(**facts),
        "Drag {drag:.4g} N, lift {lift:.4g} N at {speed:g} m/s, yaw {yaw:g}°".format(**facts)
        + settings
        + ("" if facts["friction"] else "; from pressure alone"),
        "Frontal area {frontal_area:.3g} m², Reynolds number {reynolds:.2g}".format(**facts),
        flow.geometry.description,
    ]
    if flow.trust:
        lines.append("; ".join([f"Trust: {flow.trust.level}", *flow.trust.reasons]))
    if (cd := flow.interval("cd")) and (cl := flow.interval("cl")):
        lines.append("90% intervals: Cd {:.3f} to {:.3f}, Cl {:.2f} to {:.2f}".format(*cd, *cl))
    return "\n  ".join(lines)
