"""Files that a browser is to save, and never to show or run."""

from pathlib import Path

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from arena.submissions.archives import zipped
from arena.web.models import Upload
from arena.web.uploads import require_files

_BYTES = "application/octet-stream"


def download(content: bytes, name: str) -> HttpResponse:
    saving = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type=_BYTES, headers=saving)


def download_source(upload: Upload) -> HttpResponseBase:
    """One file as it came, or several in a zip."""
    require_files(upload)
    if upload.source.is_dir():
        name = f"{upload.team.name}-{upload.number}"
        paths = filter(Path.is_file, upload.source.rglob("*"))
        files = {str(path.relative_to(upload.source)): path.read_bytes() for path in paths}
        return download(zipped(files, name, compress=False), f"{name}.zip")
    return FileResponse(upload.source.open("rb"), as_attachment=True, content_type=_BYTES)
