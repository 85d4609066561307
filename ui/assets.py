"""Static files. Each is compressed once, off the event loop, and kept: the bundle is 4.6 MB."""

import asyncio
import gzip
import hashlib
import mimetypes
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from conversation.errors import RefusedError
from ui.brand import Brand
from ui.chainlit_root import ROOT
from ui.chainlit_seam import ASSETS

PUBLIC = ROOT / "public"
FOREVER = "public, max-age=31536000, immutable"  # Chainlit's file names carry a hash
REVALIDATE = "no-cache"
TYPES = {".js": "text/javascript", ".jsx": "text/plain", ".css": "text/css", ".html": "text/html"}


@dataclass(frozen=True, slots=True)
class Packed:
    body: bytes
    etag: str


def pack(path: Path) -> Packed:
    body = gzip.compress(path.read_bytes(), compresslevel=6, mtime=0)
    return Packed(body, f'W/"{hashlib.sha256(body).hexdigest()[:16]}"')


def listing(folder: Path) -> dict[str, Path]:
    """Requests are looked up here, so no name from a browser reaches the file system."""
    files = (path for path in folder.rglob("*") if path.suffix in TYPES)
    return {path.relative_to(folder).as_posix(): path for path in files}


class Assets:
    def __init__(self, brand: Brand) -> None:
        self._brand = brand
        self._bundle = listing(ASSETS)
        self._public = listing(PUBLIC)
        self._packed: dict[Path, asyncio.Task[Packed]] = {}

    def router(self) -> APIRouter:
        router = APIRouter()
        router.add_route("/assets/{name}", self.bundle)
        router.add_route("/public/{name:path}", self.public)
        router.add_route("/logo", self.logo)
        return router

    async def bundle(self, request: Request) -> Response:
        return await self._serve(request, self._bundle.get(request.path_params["name"]), FOREVER)

    async def public(self, request: Request) -> Response:
        return await self._serve(request, self._public.get(request.path_params["name"]), REVALIDATE)

    async def logo(self, _: Request) -> Response:
        headers = {"Cache-Control": "public, max-age=300"}
        if logo := self._brand.logo:
            return FileResponse(logo, headers=headers, media_type=mimetypes.guess_type(logo)[0])
        mark = (PUBLIC / "logo.svg").read_text("utf-8").replace("currentColor", self._brand.colour)
        return Response(mark, headers=headers, media_type="image/svg+xml")

    async def _serve(self, request: Request, path: Path | None, caching: str) -> Response:
        if path is None:
            raise RefusedError("not_found")
        if path not in self._packed:
            self._packed[path] = asyncio.create_task(asyncio.to_thread(pack, path))
        packed, media_type = await asyncio.shield(self._packed[path]), TYPES[path.suffix]
        headers = {"Cache-Control": caching, "ETag": packed.etag, "Vary": "Accept-Encoding"}
        if request.headers.get("if-none-match") == packed.etag:
            return Response(status_code=304, headers=headers)
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return FileResponse(path, headers=headers, media_type=media_type)
        return Response(packed.body, 200, headers | {"Content-Encoding": "gzip"}, media_type)
