"""Keeps the folders in the names of uploaded files, which Django would take off."""

from typing import Any
from urllib.parse import unquote

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParser


class _Parser(MultiPartParser):
    def sanitize_file_name(self, file_name: str) -> Any:
        """The result is still one harmless name."""
        escaped = file_name.replace("%", "%25").replace("\\", "/").replace("/", "%2F")
        return super().sanitize_file_name(escaped)


def keep_folders(request: HttpRequest) -> None:
    def parse(meta: dict[str, Any], body: Any) -> Any:
        return _Parser(meta, body, request.upload_handlers, request.encoding).parse()

    vars(request)["parse_file_upload"] = parse


def sent_path(file: UploadedFile) -> str:
    """As the client gave it, so it may lead anywhere."""
    return unquote(file.name or "")
