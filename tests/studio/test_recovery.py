"""Work is never lost."""

from urllib.parse import urlsplit

from playwright.sync_api import expect
from studio.driver import Server


def test_saving_and_conflicts(open_studio):
    studio = open_studio(b"\xef\xbb\xbfshow(1)\r\n")
    page = studio.page
    studio.append('show("é")\n')
    expect(page).to_have_title("• piece.kine · Kinescript")
    page.keyboard.press("ControlOrMeta+s")
    expect(page.get_by_text("Saved")).to_be_visible()
    assert studio.script.read_bytes() == '\ufeffshow(1)\r\nshow("é")\r\n'.encode()

    studio.append("// mine")
    mine = studio.text
    studio.script.write_text("// theirs")
    expect(page.get_by_role("alert")).to_contain_text("changed on disk")
    page.keyboard.press("ControlOrMeta+s")
    studio.button("Keep it").click()
    assert (studio.text, studio.script.read_text()) == (mine, "// theirs")
    studio.button("Use the file").click()
    expect(studio.editor).to_have_text("// theirs")
    studio.editor.press("ControlOrMeta+z")
    assert studio.text == mine

    studio.script.write_text("// theirs again")
    studio.button("Save mine over it").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    assert studio.script.read_text() == mine


SAVE_TWICE = """async () => {
    for (const letter of "ab") {
        document.execCommand("insertText", false, letter);
        await null; // The editor reads its text, but no answer can come yet.
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true, bubbles: true }));
    }
}"""


def test_a_save_asked_for_during_another_is_not_dropped(open_studio):
    studio = open_studio("// ")
    studio.editor.press("ControlOrMeta+End")
    studio.page.evaluate(SAVE_TWICE)
    studio.until(lambda: studio.script.read_text() == "// ab")


COUNTER = """canvas { fps: 10, duration: 60 }
param size = 1 in 0..9
state clicks = 0
draw clickHandler(fn () { next clicks = clicks + 1 })
draw fill(red)
show("\\(size) \\(clicks) \\($FRAME_INDEX)")
"""


def test_a_new_worker_carries_on_where_a_dead_one_stopped(open_studio):
    studio = open_studio(COUNTER)
    studio.page.get_by_role("slider", name="size").fill("7")
    studio.panel("Output")
    studio.page.mouse.click(*studio.point(0.5, 0.5))
    expect(studio.output).to_contain_text("7 1")
    studio.pause()
    studio.scrub_to(300)
    studio.replace("red", "blue")
    studio.wait_for_color((0, 0, 255))
    studio.append("show(")

    [worker] = studio.server.workers()
    worker.kill()
    expect(studio.page.get_by_text("started again")).to_be_visible()
    studio.button("Next frame").click()
    expect(studio.output).to_have_text("7 1 301")
    expect(studio.page.locator(".problem")).to_contain_text("Line 7")
    assert studio.color() == (0, 0, 255)


def test_a_worker_that_keeps_dying_is_given_up_until_the_next_edit(open_studio):
    studio = open_studio("draw fill(red)")
    studio.wait_for_color((255, 0, 0))
    dead = []
    for _ in range(3):
        dead.extend(studio.until(lambda: [worker for worker in studio.server.workers() if worker not in dead]))
        dead[-1].kill()
    expect(studio.page.locator(".problem")).to_contain_text("keeps ending its process")
    studio.replace("red", "blue")
    studio.wait_for_color((0, 0, 255))
    expect(studio.page.locator(".problem")).to_have_count(0)


KEEP_SOCKET = """
window.WebSocket = class extends WebSocket {
    constructor(address) {
        super(address);
        window.socket = this;
    }
};
"""


def test_unsaved_text_outlives_the_connection_and_the_tab(open_studio):
    studio = open_studio("draw fill(red)\n", init_script=KEEP_SOCKET)
    studio.wait_for_color((255, 0, 0))
    studio.editor.press("ControlOrMeta+End")
    studio.page.evaluate("socket.close(), document.execCommand('insertText', false, 'draw fill(blue)')")
    studio.wait_for_color((0, 0, 255))

    first = studio.page
    studio.open_tab()
    expect(first.get_by_role("alert")).to_contain_text("another tab")
    first.close()
    assert studio.text == "draw fill(red)\ndraw fill(blue)"
    studio.wait_for_color((0, 0, 255))
    assert studio.script.read_text() == "draw fill(red)\n"


def test_a_tab_of_an_earlier_studio_cannot_spoil_the_unsaved_text_of_a_new_one(open_studio):
    studio = open_studio("show(1)")
    studio.append(" // one")
    old, old_address = studio.page, studio.server.address
    studio.server.stop()
    studio.server = Server(studio.script, "--port", str(urlsplit(old_address).port))
    expect(old.get_by_role("alert")).to_contain_text("has ended")
    studio.faults = [fault for fault in studio.faults if old_address not in fault]
    studio.open_tab()
    studio.append(" two")
    old.keyboard.type("stray")
    studio.page.reload()
    expect(studio.editor).to_have_text("show(1) // one two")


def test_a_deleted_file_can_be_saved_again_and_is_followed_if_it_comes_back(open_studio):
    studio = open_studio("show(1)")
    gone = studio.page.get_by_text("The file has gone")
    studio.script.unlink()
    expect(gone).to_be_visible()
    studio.script.write_text("show(2)")
    expect(studio.editor).to_have_text("show(2)")
    studio.script.unlink()
    studio.button("Save").click()
    expect(gone).to_be_hidden()
    assert studio.script.read_text() == "show(2)"


def test_a_script_that_starts_broken_opens_and_its_text_stays_text(open_studio):
    studio = open_studio('draw fill("<b>bold</b>")')
    expect(studio.page.locator(".problem")).to_contain_text("<b>bold</b>")
    studio.replace("<b>bold</b>", "blue")
    studio.wait_for_color((0, 0, 255))
