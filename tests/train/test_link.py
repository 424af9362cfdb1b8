"""The connection from a worker to the executor."""

import socket
import tempfile
from multiprocessing import AuthenticationError, current_process
from types import SimpleNamespace

import pytest

from lecture_audit.train import link

ECHO = SimpleNamespace(wait_for=lambda wanted: wanted)
WANTED = [("key", 7)]


def test_the_temporary_folder_may_have_a_long_path(tmp_path, monkeypatch):
    folder = tmp_path / ("long" * 30)
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.delitem(current_process()._config, "tempdir", raising=False)
    assert link.executor_at(link.serve(ECHO)).wait_for(WANTED) == WANTED


def test_a_wrong_key_or_a_silent_caller_holds_up_no_worker():
    port, secret = link.serve(ECHO)
    with pytest.raises(AuthenticationError):
        link.executor_at((port, b"wrong"))
    with socket.create_connection(("127.0.0.1", port)):
        assert link.executor_at((port, secret)).wait_for(WANTED) == WANTED
