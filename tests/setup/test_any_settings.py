"""Whatever the settings hold, installing twice and uninstalling gives the same file back."""

import json

from hypothesis import given
from hypothesis import strategies as st

from ctxcore.setup import runtime
from tests.test_properties import anything, seeded, words

hook = st.fixed_dictionaries({"type": st.just("command"), "command": words})
group = st.fixed_dictionaries({"hooks": st.lists(hook, max_size=2)})
events = st.dictionaries(
    st.sampled_from(["Stop", "SessionStart", "Other"]), st.lists(group | anything, max_size=2)
)
line = st.fixed_dictionaries(
    {"command": words}, optional={"refreshInterval": anything, "padding": anything}
)
any_settings = st.fixed_dictionaries(
    {}, optional={"statusLine": st.none() | line, "hooks": st.none() | events, "other": anything}
)


@seeded(40)
@given(values=any_settings, indent=st.sampled_from([None, 2, "\t"]))
def test_the_same_file_comes_back(home, monkeypatch, values, indent):
    monkeypatch.setattr(runtime, "_build", lambda folder: folder.mkdir())
    before = json.dumps(values, indent=indent).encode()
    home.settings.write_bytes(before)
    statuses = [home.cli(command).status for command in ("install", "install", "uninstall")]
    assert statuses == [0, 0, 0] and home.settings.read_bytes() == before
