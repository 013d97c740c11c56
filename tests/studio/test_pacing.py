"""An edit does not wait behind the frames that are playing."""

from types import SimpleNamespace

import kinescript as ks
from kinescript.studio.worker.inbox import Inbox
from kinescript.studio.worker.presenter import MOST_UNPAINTED, Presenter


def test_the_inbox_tells_of_an_edit_until_it_is_taken():
    inbox = Inbox()
    inbox.put({"type": "drawn"})
    assert inbox and not inbox.has_edit
    inbox.put({"type": "edit"})
    assert inbox.has_edit
    assert [command["type"] for command in inbox.take()] == ["drawn", "edit"]
    assert not inbox and not inbox.has_edit


def test_one_picture_of_an_edit_goes_to_a_page_that_is_behind():
    sent = []
    presenter = Presenter(SimpleNamespace(send=lambda message, *attachments: sent.append(message)))
    player = ks.compile("draw::rect($FRAME_INDEX, 0, 4, 4)").play(size=(16, 16))
    for is_edit, expected in ((False, MOST_UNPAINTED), (True, MOST_UNPAINTED + 1)):
        for _ in range(4):
            presenter.present(player.step(), player.settings, is_edit)
        assert len(sent) == expected
