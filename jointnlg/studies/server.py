"""The routes of the game and of the rating page. A cookie says whose game it is; no URL does."""

import socket
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt
from starlette.exceptions import HTTPException

from jointnlg.core.errors import JointNLGError, RequestError, SettingsError
from jointnlg.core.storage import Json
from jointnlg.studies.commits import GroupCommit
from jointnlg.studies.games import Games
from jointnlg.studies.guard import Guard
from jointnlg.studies.log import is_token, new_token
from jointnlg.studies.ratings import Ratings

_PAGES = Path(__file__).with_name("pages")
# The system's own table is not asked, since on Windows it may call a script plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_COOKIE_SECONDS = 365 * 24 * 3600
Count = Annotated[StrictInt, Field(ge=0, lt=2**31)]
OutOfThree = Annotated[StrictInt, Field(ge=1, le=3)]
OutOfFive = Annotated[StrictInt, Field(ge=1, le=5)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # The game or the pair that the page showed. A request about any other changes nothing.
    id: str | None = Field(None, max_length=40)


class Start(_Body):
    # The page says false unless the browser is automated. Any other client counts as a script.
    scripted: StrictBool = True


class Action(_Body):
    step: Count
    action: Literal["forward", "back", "left", "right", "use", "up", "down", "done", "help"]


class Questionnaire(_Body):
    clear: OutOfFive
    natural: OutOfFive
    satisfied: OutOfFive
    comment: str = Field("", max_length=2000)


class Rating(_Body):
    number: Count
    informativeness: tuple[OutOfThree, OutOfThree]
    naturalness: tuple[OutOfThree, OutOfThree]
    preferred: Annotated[StrictInt, Field(ge=0, le=1)]


def make_app(
    study: Games | Ratings, names: Collection[str] = (), scripted: bool = False
) -> FastAPI:
    """Make the web application of a study.

    Args:
        study: The games or the ratings.
        names: The host names that the server goes by, besides localhost and its addresses.
        scripted: Log every client as a script.

    Returns:
        The application. Its pages use relative links, so a proxy may put it under any path.
    """
    app, cookie = FastAPI(openapi_url=None), f"jointnlg-{study.log.id}"
    app.add_middleware(Guard, names=names)
    stored = GroupCommit(study.log).run
    files = {path.name: path.read_bytes() for path in _PAGES.iterdir() if path.is_file()}

    async def token_of(request: Request) -> str | None:
        return token if is_token(token := request.cookies.get(cookie)) else None

    Token = Annotated[str | None, Depends(token_of)]

    def set_cookie(request: Request, response: Response, token: str) -> None:
        hints = (
            request.headers.get(name, "") for name in ("x-forwarded-proto", "origin", "referer")
        )
        secure = any(each.startswith("https") for each in hints)
        response.set_cookie(
            cookie, token, _COOKIE_SECONDS, secure=secure, httponly=True, samesite="strict"
        )

    @app.exception_handler(JointNLGError)
    async def refused(_: Request, error: JointNLGError) -> JSONResponse:
        if isinstance(error, RequestError):
            return JSONResponse({"error": error.reason}, error.status)
        print(f"Error: {error}", file=sys.stderr)  # it may name a path or a system
        return JSONResponse({"error": "that could not be stored. Tell the experimenter."}, 503)

    @app.exception_handler(HTTPException)
    async def unserved(_: Request, error: HTTPException) -> JSONResponse:
        return JSONResponse({"error": f"{error.detail}."}, error.status_code)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return JSONResponse(
            {"error": ascii(".".join(map(str, first["loc"])))[:80] + f": {first['msg']}."}, 422
        )

    @app.get("/")
    async def page() -> Response:
        return await file("play.html" if isinstance(study, Games) else "rate.html")

    @app.get("/pages/{name}")
    async def file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], media_type=_MEDIA_TYPES.get(Path(name).suffix))

    @app.get("/api/state")
    async def state(token: Token, request: Request, response: Response) -> Json:
        if token is None:
            set_cookie(request, response, new_token())
        return await stored(lambda: study.current(token))

    @app.post("/api/start")
    async def start(body: Start, token: Token, request: Request, response: Response) -> Json:
        shown, own = await stored(lambda: study.start(token, scripted or body.scripted, body.id))
        set_cookie(request, response, own)
        return shown

    @app.post("/api/leave")
    async def leave(request: Request, response: Response) -> Json:
        """Hand the browser over to the next participant."""
        set_cookie(request, response, new_token())
        return await stored(lambda: study.current(None))

    if isinstance(study, Games):

        @app.post("/api/action")
        async def act(body: Action, token: Token) -> Json:
            return await stored(lambda: study.act(token, body.step, body.action, body.id))

        @app.post("/api/questionnaire")
        async def answer(body: Questionnaire, token: Token) -> Json:
            answers = body.model_dump(exclude={"id"})
            return await stored(lambda: study.answer(token, answers, body.id))

    else:

        @app.post("/api/rating")
        async def rate(body: Rating, token: Token) -> Json:
            answers = body.model_dump(exclude={"id", "number"})
            return await stored(lambda: study.answer(token, body.number, answers, body.id))

    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise SettingsError(
            f"cannot listen on {host}:{port} ({error.strerror}). Choose another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_of(app: FastAPI) -> uvicorn.Server:
    """Make a server that keeps no access log, since that would hold visitors' addresses."""
    return uvicorn.Server(
        uvicorn.Config(app, access_log=False, log_level="warning", lifespan="off", ws="none")
    )
