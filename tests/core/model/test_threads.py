import os
import re
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="asks GNU OpenMP for its settings")
@pytest.mark.parametrize(("chosen", "spins"), [({}, False), ({"OMP_WAIT_POLICY": "ACTIVE"}, True)])
def test_waiting_threads_leave_the_cores_to_others_unless_the_user_chooses(chosen, spins):
    inherited = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    settings = subprocess.run(
        [sys.executable, "-c", "import smart_core.model.hardware"],
        env=inherited | chosen | {"OMP_DISPLAY_ENV": "verbose"},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    assert (int(re.search(r"GOMP_SPINCOUNT = '(\d+)'", settings)[1]) > 10_000) == spins
