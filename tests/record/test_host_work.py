"""A recording follows what the host does while commands are under way, and changes none of it."""

import json

from support.harness import counted, counting, record, replayed_outputs


def test_blocking_calls_reach_the_driver_as_they_are(driver):
    printed = json.loads(record("host_work", "blocking", env=counting()).stdout)
    assert counted() == {"blocking_map": 2, "invalidating_map": 1}
    assert printed == replayed_outputs(2) == [list(range(16))] * 2
