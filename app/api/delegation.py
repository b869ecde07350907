"""Routes about the tasks that are delegated on this machine."""

from litestar import get, post

from deskstream.agents.delegation.files import Files
from deskstream.agents.delegation.folder import all_folders, folder_named
from deskstream.app.api.callers import By
from deskstream.app.delegating import new_task, run_apart
from deskstream.schemas.delegation import AnswerRequest, DelegateRequest, Delegation

MAX_LISTED = 30


@get("/delegated", sync_to_thread=True)
def tasks(by: By) -> list[Delegation]:
    """The latest 30, with their plans, questions and files."""
    return [folder.summary() for folder in all_folders(by.settings)[:MAX_LISTED]]


@post("/delegated", status_code=200, sync_to_thread=True)
def delegate(by: By, data: DelegateRequest) -> Delegation:
    """Makes a task, and starts a runner for it."""
    run_apart(by.settings, folder := new_task(by.settings, data.text))
    return folder.summary()


@post("/delegated/answer", status_code=204, sync_to_thread=True)
def answer(by: By, data: AnswerRequest) -> None:
    """Answers a question, and goes on with a task that had ended or was waiting."""
    (folder := folder_named(by.settings, data.name)).answer(data.number, data.answer)
    if folder.log().status in ("waiting", "done"):
        run_apart(by.settings, folder)


@post("/delegated/run", status_code=204, sync_to_thread=True)
def run(by: By, name: str) -> None:
    """Starts a runner."""
    run_apart(by.settings, folder_named(by.settings, name))


@post("/delegated/stop", status_code=204, sync_to_thread=True)
def stop(by: By, name: str) -> None:
    """Stops all of a task's runners."""
    folder_named(by.settings, name).stop()


@get("/delegated/file", sync_to_thread=True, media_type="text/plain")
def file(by: By, name: str, path: str) -> str:
    """The text of a file that a task made."""
    return Files(folder_named(by.settings, name).work, (), ()).whole(path)


LOCAL_ROUTES = [tasks, delegate, answer, run, stop, file]
