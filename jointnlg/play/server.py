"""The routes of the game and of the rating page. A cookie says whose game it is; no URL does."""

import socket
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt
from starlette.exceptions import HTTPException

from jointnlg.errors import JointNLGError, RequestError, SettingsError
from jointnlg.play.games import Games
from jointnlg.play.guard import Guard
from jointnlg.play.ratings import Ratings
from jointnlg.storage import Json

_PAGES = Path(__file__).with_name("pages")
_COOKIE_SECONDS = 30 * 24 * 3600
Count = Annotated[StrictInt, Field(ge=0, lt=2**31)]
OutOfThree = Annotated[StrictInt, Field(ge=1, le=3)]
OutOfFive = Annotated[StrictInt, Field(ge=1, le=5)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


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
    app, cookie = FastAPI(openapi_url=None), f"jointnlg-{study.log.id}"
    app.add_middleware(Guard, names=names)
    app.mount("/pages", StaticFiles(directory=_PAGES))

    async def token_of(request: Request) -> str | None:
        return request.cookies.get(cookie)

    Token = Annotated[str | None, Depends(token_of)]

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
    async def page() -> FileResponse:
        return FileResponse(_PAGES / ("play.html" if isinstance(study, Games) else "rate.html"))

    @app.get("/api/state")
    async def state(token: Token) -> Json:
        return study.current(token)

    @app.post("/api/start")
    async def start(body: Start, token: Token, response: Response) -> Json:
        shown, token = study.start(token, scripted or body.scripted)
        response.set_cookie(cookie, token, _COOKIE_SECONDS, httponly=True, samesite="strict")
        return shown

    if isinstance(study, Games):

        @app.post("/api/action")
        async def act(body: Action, token: Token) -> Json:
            return study.act(token, body.step, body.action)

        @app.post("/api/questionnaire")
        async def answer(body: Questionnaire, token: Token) -> Json:
            return study.answer(token, body.model_dump())

    else:

        @app.post("/api/rating")
        async def rate(body: Rating, token: Token) -> Json:
            return study.answer(token, body.number, body.model_dump(exclude={"number"}))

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
