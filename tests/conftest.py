"""Makes tests repeatable: property-based examples come from a fixed seed, and no test finds another's chunks."""

from uuid import uuid4

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None)
settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def chunk_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "chunks" / uuid4().hex
    monkeypatch.setenv("KINESCRIPT_CHUNKS", str(folder))
    return folder
